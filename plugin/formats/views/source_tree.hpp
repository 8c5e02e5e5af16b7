#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/profiles/profile.hpp"

namespace leakgate::formats {

// The CI job's workspace, the Git repository around the current folder, the one around the sources
// of the first group, or failing those the current folder.
std::string DefaultSourceRoot(const model::Profile& profile);

struct Excerpt {
  std::uint32_t first_line = 0;
  std::vector<std::string> lines;
};

// Finds the files that frames name in a checkout, which need not be where they were compiled.
class SourceTree {
 public:
  explicit SourceTree(const std::string& root);

  [[nodiscard]] const std::string& root() const { return root_; }

  // The frame's file relative to the root, or nothing if it lies elsewhere.
  const std::optional<std::string>& RelativePath(const model::Frame& frame);

  // The lines around the frame's own. Empty if the file is missing or too short.
  Excerpt ExcerptAt(const model::Frame& frame);

 private:
  [[nodiscard]] std::optional<std::string> Find(const std::string& file);
  [[nodiscard]] std::string FindJvmSource(const std::string& in_package);

  std::string root_;
  std::unordered_map<std::string, std::optional<std::string>> relative_paths_;
  std::optional<std::vector<std::string>> jvm_sources_;  // Listed when the first one is needed.
};

}  // namespace leakgate::formats
