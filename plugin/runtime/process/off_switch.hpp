#pragma once

// Reads the option `enabled` from the raw argv and environment. The hooks need it at the first
// malloc, when the ordinary option parser, which allocates, cannot run yet.

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "runtime/core/text_cursor.hpp"

namespace leakgate::runtime {

inline bool MeansOff(std::string_view value) {
  const auto spells = [value](std::string_view word) {
    return std::equal(value.begin(), value.end(), word.begin(), word.end(),
                      [](char given, char small) { return (given | ('a' - 'A')) == small; });
  };
  return spells("0") || spells("false") || spells("no") || spells("off");
}

// The text after the prefix in the last word that starts with one of `prefixes`, or `otherwise`.
inline std::string_view LastValue(const char* const* words,
                                  std::initializer_list<std::string_view> prefixes,
                                  std::string_view otherwise = {}) {
  for (; *words != nullptr; ++words) {
    for (const std::string_view prefix : prefixes) {
      if (TextCursor word(*words); word.Accept(prefix)) otherwise = word.rest();
    }
  }
  return otherwise;
}

// Empty if neither the flag nor the variable is given.
inline std::string_view GivenEnabled(const char* const* arguments, const char* const* variables) {
  const std::string_view variable = LastValue(variables, {"LEAKGATE_ENABLED="});
  // Under `leakgate run`, the command line belongs to the checked program, so it is not searched.
  if (!LastValue(variables, {"LEAKGATE_RUN="}).empty()) return variable;
  for (const char* const* word = arguments; *word != nullptr; ++word) {
    if (std::string_view(*word) == "--leakgate_enabled") return "1";
  }
  return LastValue(arguments, {"--leakgate_enabled=", "--leakgate-enabled="}, variable);
}

}  // namespace leakgate::runtime
