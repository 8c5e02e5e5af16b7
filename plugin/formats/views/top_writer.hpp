#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>

#include "formats/io/palette.hpp"
#include "model/profiles/top.hpp"

namespace leakgate::formats {

struct TopOptions {
  model::Measure measure;
  std::string by = "function";  // The heading of the names.
  bool by_cumulative = false;
  bool is_difference = false;
  bool counts_objects = false;  // Java's, and not blocks.
  bool rounded = false;         // "77.2MiB" instead of exact bytes.
  std::size_t limit = 0;        // Of rows. 0 for all.
  Palette palette;
};

void WriteTopText(const model::TopTable& table, const TopOptions& options, std::ostream& out);
void WriteTopJson(const model::TopTable& table, const TopOptions& options, std::ostream& out);

}  // namespace leakgate::formats
