// The conformance cases, as shim.hpp lists them.
#pragma once

#include <vector>

namespace shim {

struct ListedCase {
  const char* name;
  void (*run)();
};

inline std::vector<ListedCase>& Cases() {
  static std::vector<ListedCase> cases;
  return cases;
}

}  // namespace shim
