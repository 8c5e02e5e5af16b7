#pragma once

#include <string>
#include <string_view>

namespace leakgate::formats {

// Terminal colours. The default palette leaves text as it is.
class Palette {
 public:
  Palette() = default;
  explicit Palette(bool coloured) : coloured_(coloured) {}

  [[nodiscard]] std::string Bold(std::string_view text) const { return Paint("1", text); }
  [[nodiscard]] std::string Dim(std::string_view text) const { return Paint("2", text); }
  [[nodiscard]] std::string Red(std::string_view text) const { return Paint("1;31", text); }
  [[nodiscard]] std::string Green(std::string_view text) const { return Paint("32", text); }
  [[nodiscard]] std::string Yellow(std::string_view text) const { return Paint("33", text); }

 private:
  [[nodiscard]] std::string Paint(const char* code, std::string_view text) const {
    if (!coloured_) return std::string(text);
    return std::string("\x1b[").append(code).append("m").append(text).append("\x1b[0m");
  }

  bool coloured_ = false;
};

}  // namespace leakgate::formats
