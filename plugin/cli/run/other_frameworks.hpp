#pragma once

#include <string>
#include <string_view>

namespace leakgate::cli {

// A test framework whose tests can be told apart only by an adapter that is linked in.
struct OtherFramework {
  std::string_view name;
  std::string_view target;
  std::string_view text;    // A constant that stripping leaves in a program that contains it.
  std::string_view import;  // How its symbols start, for a program that loads it as a library.
};

// Null if the file is no such program, or is already linked with leakgate.
const OtherFramework* FindUnlinkedFramework(const std::string& program);

}  // namespace leakgate::cli
