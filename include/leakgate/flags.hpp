// Recognises leakgate's flags, also in a build without libleakgate.so. Not for direct use.
#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

namespace leakgate::internal {

inline bool IsOurFlag(std::string_view argument) {
  return argument.rfind("--leakgate_", 0) == 0 || argument.rfind("--leakgate-", 0) == 0;
}

// Removes leakgate's flags from `argv`, and returns them.
inline std::vector<std::string> TakeFlags(int* argc, char** argv) {
  if (argc == nullptr || argv == nullptr) return {};
  std::vector<std::string> flags;
  std::copy_if(argv, argv + *argc, std::back_inserter(flags), IsOurFlag);
  if (!flags.empty()) *std::remove_if(argv, argv + *argc, IsOurFlag) = nullptr;
  *argc -= static_cast<int>(flags.size());
  return flags;
}

}  // namespace leakgate::internal
