#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace leakgate::runtime {

// Parses text, such as a /proc file, without allocating, throwing or consulting the locale.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  bool Accept(std::string_view prefix) {
    if (rest_.size() < prefix.size() || !std::equal(prefix.begin(), prefix.end(), rest_.begin())) {
      return false;
    }
    rest_.remove_prefix(prefix.size());
    return true;
  }

  // The text before `separator`, which is consumed too.
  std::string_view Until(char separator) {
    std::string_view text = rest_;
    text.remove_suffix(rest_.size() - std::min(rest_.find(separator), rest_.size()));
    rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
    return text;
  }

  void SkipBlanks() {
    while (Accept(" ") || Accept("\t")) {
    }
  }

  std::uint64_t Number(unsigned base) {
    SkipBlanks();
    if (base == 16) Accept("0x");
    std::uint64_t value = 0;
    for (; !at_end() && Digit(rest_.front()) < base; rest_.remove_prefix(1)) {
      value = value * base + Digit(rest_.front());
    }
    return value;
  }

 private:
  static unsigned Digit(char letter) {
    if (letter >= '0' && letter <= '9') return letter - '0';
    if (letter >= 'a' && letter <= 'f') return letter - 'a' + 10;
    return ~0U;
  }

  std::string_view rest_;
};

}  // namespace leakgate::runtime
