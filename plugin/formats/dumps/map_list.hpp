#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profiles/dump.hpp"

namespace leakgate::formats {

// Reads `start-end permissions offset device inode path`, as Linux lists a mapping.
bool ReadMapLine(std::string_view text, model::DumpedMapping& mapping);

// Collects a dump's map lines: Linux's, and the short `start-end: path (@offset) build-id`.
class MapList {
 public:
  // False unless the line is a map line, or the previous map line's path wrapped onto a new line.
  bool Add(std::string_view line);
  // Takes `name=value`, which defines `$name` for the short lines after it.
  bool Define(std::string_view line);

  [[nodiscard]] std::size_t size() const { return mappings_.size(); }
  std::vector<model::DumpedMapping> Take() { return std::move(mappings_); }

 private:
  [[nodiscard]] std::string Expand(std::string_view path) const;

  std::vector<model::DumpedMapping> mappings_;
  std::optional<model::DumpedMapping> without_path_;  // From the last line.
  std::map<std::string, std::string, std::less<>> variables_;
};

}  // namespace leakgate::formats
