#pragma once

// The JSON tree of a large dump would take gigabytes, so long lists are written an item at a time.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <string_view>

#include "model/values/text.hpp"

namespace leakgate::formats {

using Json = nlohmann::ordered_json;

// On one line. Invalid UTF-8 is replaced, and `<` is escaped so that the text is safe inside an
// HTML script element.
inline std::string JsonText(const Json& value) {
  const std::string text = value.dump(-1, ' ', false, Json::error_handler_t::replace);
  return fmt::to_string(fmt::join(model::Split(text, '<'), "\\u003c"));
}

// Starts a line for each item, and has `write_item(item)` fill it.
template <typename Items, typename WriteItem>
void WriteJsonList(const Items& items, WriteItem write_item, std::ostream& out) {
  const char* separator = "\n";
  out << '[';
  for (const auto& item : items) {
    out << separator;
    write_item(item);
    separator = ",\n";
  }
  out << ']';
}

// Writes `object`, which must not be empty, with such a list as its last member.
template <typename Items, typename WriteItem>
void WriteJsonWithList(const Json& object, std::string_view key, const Items& items,
                       WriteItem write_item, std::ostream& out) {
  std::string text = JsonText(object);
  text.back() = ',';
  out << text << '"' << key << "\":";
  WriteJsonList(items, write_item, out);
  out << '}';
}

}  // namespace leakgate::formats
