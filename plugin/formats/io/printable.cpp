#include "formats/io/printable.hpp"

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace leakgate::formats {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

struct Character {
  char32_t code = 0;
  std::size_t length = 0;  // 0 for a malformed sequence.
};

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xC0 || lead > 0xF4) return {};
  const std::size_t length = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (text.size() < length) return {};
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    code = (code << 6U) | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 3> kSmallest = {0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kSmallest.at(length - 2) || code > 0x10FFFF || surrogate) return {};
  return {code, length};
}

bool NeedsSpelling(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool layout = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool forbidden_in_xml = code == 0xFFFE || code == 0xFFFF;
  return control || layout || forbidden_in_xml;
}

void AppendSpelling(char32_t code, std::string& result) {
  if (code == '\n') {
    result += "\\n";
  } else if (code == '\r') {
    result += "\\r";
  } else if (code == '\t') {
    result += "\\t";
  } else {
    const std::uint32_t number = code;
    result += code < 0x80 ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
  }
}

template <typename Predicate>
std::string Rewrite(std::string_view text, Predicate spell_out) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Character character = FirstCharacter(text);
    if (character.length == 0) {
      result += kReplacement;
      text.remove_prefix(1);
      continue;
    }
    if (spell_out(character.code)) {
      AppendSpelling(character.code, result);
    } else {
      result += text.substr(0, character.length);
    }
    text.remove_prefix(character.length);
  }
  return result;
}

}  // namespace

std::string Printable(std::string_view text) { return Rewrite(text, NeedsSpelling); }

std::string PrintableLines(std::string_view text) {
  return Rewrite(text, [](char32_t code) { return code != '\n' && NeedsSpelling(code); });
}

}  // namespace leakgate::formats
