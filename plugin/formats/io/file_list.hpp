#pragma once

#include <unistd.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/text.hpp"

namespace leakgate::formats {

// Paths with commas or colons between them.
inline std::vector<std::string> SplitFileList(std::string list) {
  // A file's own name can hold a separator.
  if (access(list.c_str(), F_OK) == 0) return {list};
  std::replace(list.begin(), list.end(), ':', ',');
  std::vector<std::string> paths;
  for (const std::string_view path : model::Split(list, ',')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

}  // namespace leakgate::formats
