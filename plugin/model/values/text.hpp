#pragma once

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace leakgate::model {

constexpr bool StartsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

constexpr bool EndsWith(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

constexpr bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

// Of ASCII letters only, whatever the locale.
inline std::string LowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

inline void ReplaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

inline bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

inline bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [text](std::string_view prefix) { return StartsWith(text, prefix); });
}

// `*` matches any run of characters, and `?` any one.
constexpr bool MatchesGlob(std::string_view pattern, std::string_view text) {
  std::size_t next = 0;
  std::size_t after_star = 0;
  std::size_t retry = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (next < pattern.size() && pattern[next] == '*') {
      after_star = ++next;
      retry = at;
    } else if (next < pattern.size() && (pattern[next] == '?' || pattern[next] == text[at])) {
      ++next;
      ++at;
    } else if (after_star == 0) {
      return false;
    } else {
      next = after_star;
      at = ++retry;
    }
  }
  return pattern.find_first_not_of('*', next) == std::string_view::npos;
}

// `globs` are separated by commas. Empty text matches none.
constexpr bool MatchesAny(std::string_view globs, std::string_view text) {
  while (!globs.empty() && !text.empty()) {
    const std::string_view glob = globs.substr(0, globs.find(','));
    if (MatchesGlob(glob, text)) return true;
    globs.remove_prefix(std::min(glob.size() + 1, globs.size()));
  }
  return false;
}

// Without the first of `prefixes` that it starts with.
inline std::string_view WithoutPrefix(std::string_view text,
                                      std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (StartsWith(text, prefix)) return text.substr(prefix.size());
  }
  return text;
}

// "a Packet", "an Engine"
inline std::string WithArticle(std::string_view noun) {
  const bool has_vowel = !noun.empty() && Contains("aeioAEIO", noun.substr(0, 1));
  return (has_vowel ? "an " : "a ") + std::string(noun);
}

// A path without its folders.
constexpr std::string_view BaseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Keeps empty pieces, so there is always one more piece than there are separators.
inline std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

inline std::optional<bool> ParseSwitch(std::string_view text) {
  if (IsAnyOf(LowerCase(text), {"1", "true", "yes", "on"})) return true;
  if (IsAnyOf(LowerCase(text), {"0", "false", "no", "off"})) return false;
  return std::nullopt;
}

// Nothing unless all of `text` is a decimal number that fits the type.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace leakgate::model
