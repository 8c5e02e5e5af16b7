#include "formats/dumps/map_list.hpp"

#include <algorithm>
#include <cctype>
#include <climits>
#include <utility>

#include "formats/dumps/scanner.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

bool IsNameCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool ReadRange(Scanner& fields, model::DumpedMapping& mapping) {
  return fields.Hex(mapping.start) && fields.Take("-") && fields.Hex(mapping.end);
}

// Removes the optional fields from the end of `text`.
std::string_view ReadShortFields(std::string_view text, model::DumpedMapping& mapping) {
  constexpr std::size_t kShortestBuildId = 8;
  const auto last_word = [&] { return text.substr(text.find_last_of(" \t") + 1); };
  const auto drop = [&](std::string_view word) {
    text = model::Trim(text.substr(0, text.size() - word.size()));
  };

  const std::string_view id = last_word();
  if (id != text && id.size() >= kShortestBuildId &&
      std::all_of(id.begin(), id.end(), IsHexDigit)) {
    for (const char digit : id) mapping.build_id += static_cast<char>(std::tolower(digit));
    drop(id);
  }
  Scanner word(last_word());
  std::uint64_t offset = 0;
  if (word.Take("(@") && word.Hex(offset) && word.Take(")")) {
    mapping.file_offset = offset;
    drop(last_word());
  }
  return text;
}

}  // namespace

bool ReadMapLine(std::string_view text, model::DumpedMapping& mapping) {
  Scanner line(text);
  if (!ReadRange(line, mapping)) return false;
  const std::string_view permissions = line.Word();
  std::uint64_t offset = 0;
  if (permissions.size() != 4 ||
      permissions.find_first_not_of("rwxps-") != std::string_view::npos || !line.HexWord(offset) ||
      !model::Contains(line.Word(), ":") || !line.SkipDigits()) {
    return false;
  }
  constexpr std::string_view kDeleted = " (deleted)";
  std::string_view path = line.rest();
  if (model::EndsWith(path, kDeleted)) path.remove_suffix(kDeleted.size());
  mapping.writable = permissions[1] == 'w';
  mapping.executable = permissions[2] == 'x';
  mapping.file_offset = offset;
  mapping.path = path;
  return true;
}

bool MapList::Add(std::string_view line) {
  if (std::optional<model::DumpedMapping> last = std::exchange(without_path_, {});
      last && model::StartsWith(line, "/")) {
    last->path = line;
    mappings_.push_back(std::move(*last));
    return true;
  }
  Scanner fields(line);
  model::DumpedMapping mapping;
  if (ReadRange(fields, mapping) && fields.Take(":")) {
    mapping.path = Expand(ReadShortFields(fields.rest(), mapping));
  } else if (!ReadMapLine(line, mapping)) {
    return false;
  }
  if (mapping.path.empty()) {
    without_path_ = std::move(mapping);
  } else {
    mappings_.push_back(std::move(mapping));
  }
  return true;
}

bool MapList::Define(std::string_view line) {
  const std::size_t equals = line.find('=');
  const std::string_view name = line.substr(0, equals);
  if (equals == std::string_view::npos || name.empty() || line.size() > PATH_MAX ||
      !std::all_of(name.begin(), name.end(), IsNameCharacter)) {
    return false;
  }
  variables_[std::string(name)] = line.substr(equals + 1);
  return true;
}

std::string MapList::Expand(std::string_view path) const {
  std::string expanded;
  while (!path.empty() && expanded.size() < PATH_MAX) {
    std::size_t size = 1;
    while (path[0] == '$' && size < path.size() && IsNameCharacter(path[size])) ++size;
    const auto variable = variables_.find(path.substr(1, size - 1));
    expanded +=
        variable != variables_.end() ? std::string_view(variable->second) : path.substr(0, size);
    path.remove_prefix(size);
  }
  return expanded;
}

}  // namespace leakgate::formats
