// Which arguments are leakgate's, with or without the library. Not for direct use.
#pragma once

#include <algorithm>
#include <string_view>

namespace leakgate::internal {

inline bool IsOurFlag(std::string_view argument) {
  return argument.rfind("--leakgate_", 0) == 0 || argument.rfind("--leakgate-", 0) == 0;
}

inline void DropFlags(int* argc, char** argv) {
  if (argc == nullptr || argv == nullptr) return;
  char** end = std::remove_if(argv, argv + *argc, IsOurFlag);
  if (end != argv + *argc) *end = nullptr;
  *argc = static_cast<int>(end - argv);
}

}  // namespace leakgate::internal
