#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace leakgate::symbols {

// A class or a struct, as debug data describes it. Names are qualified.
struct ClassLayout {
  struct Member {
    std::string declaring_class;
    std::string name;  // "options.cache" for a member of a member, and "slots[]" for an array.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::string type;  // For a pointer, the type that it points to.
    bool is_pointer = false;
    bool is_inherited = false;
  };

  std::string name;
  std::uint64_t size = 0;
  std::vector<std::string> bases;    // Direct and indirect.
  std::vector<std::string> methods;  // Unqualified. Those of its bases too.
  bool has_virtual_destructor = false;
  // Those of its bases too. A class of the standard library is one member, and is not looked into.
  std::vector<Member> members;
};

}  // namespace leakgate::symbols
