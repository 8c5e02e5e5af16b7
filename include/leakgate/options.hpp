#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace leakgate {

// Takes one path or several.
struct Paths : std::vector<std::string> {
  using vector::vector;
  // NOLINTBEGIN(google-explicit-constructor)
  Paths(const char* path) : vector{std::string(path)} {}
  Paths(std::string path) : vector{std::move(path)} {}
  Paths(std::vector<std::string> paths) : vector(std::move(paths)) {}
  // NOLINTEND(google-explicit-constructor)
};

// Each field is also a flag, --leakgate_NAME=VALUE, and a variable, LEAKGATE_NAME. Flags beat
// variables, which beat code. docs/options.md describes them.
struct Options {
  std::uint64_t threshold = 0;
  std::uint64_t stack_threshold = 0;
  std::string fail_on = "lost,jni";
  Paths suppressions{};
  std::string baseline{};
  std::string output{};
  int depth = 64;
  std::string unwinder = "fast";
  bool zero_fill = true;
  bool enabled = true;
  int timeout = 10;
  bool quarantine = true;
  bool show_held = false;
};

}  // namespace leakgate
