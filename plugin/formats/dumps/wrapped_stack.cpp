#include "formats/dumps/wrapped_stack.hpp"

#include <algorithm>

#include "formats/dumps/limits.hpp"
#include "formats/dumps/scanner.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

// A shorter line was not wrapped, so hex-like log text after it (`42`, `added`) is no address.
constexpr std::size_t kNarrowestWrap = 40;

bool HoldsOnlyAddresses(std::string_view line) {
  return std::all_of(line.begin(), line.end(),
                     [](char c) { return IsHexDigit(c) || IsBlank(c) || c == 'x'; });
}

bool StartsInsideAnAddress(std::string_view line, std::string_view before) {
  if (before.empty()) return false;
  if (before == "0" || model::StartsWith(before, "0x")) {
    return !model::StartsWith(line, "0x");
  }
  // Android's addresses have no `0x`, so only the length tells two addresses from a split one.
  std::size_t longest = 8;
  for (const std::string_view text : {before, line}) {
    for (Scanner words(text); !words.AtEnd();) longest = std::max(longest, words.Word().size());
  }
  const std::size_t last_word = before.size() - (before.find_last_of(" \t") + 1);
  return last_word + Scanner(line).Word().size() <= longest;
}

}  // namespace

void AppendWrappedLines(LineReader& lines, std::string& addresses) {
  constexpr std::size_t kLongestStackText = (kDeepestStack + 1) * sizeof "0x0123456789abcdef";
  for (std::size_t width = lines.text().size();
       addresses.size() < kLongestStackText && lines.Next(); width = lines.text().size()) {
    const std::string_view line = lines.text();
    if (!HoldsOnlyAddresses(line) || (width < kNarrowestWrap && !model::StartsWith(line, "0x"))) {
      lines.PutBack();
      return;
    }
    if (!StartsInsideAnAddress(line, addresses)) addresses += ' ';
    addresses += line;
  }
}

}  // namespace leakgate::formats
