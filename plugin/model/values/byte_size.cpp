#include "model/values/byte_size.hpp"

#include <charconv>
#include <limits>

#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::optional<unsigned> UnitShift(std::string_view unit) {
  const std::string lower = LowerCase(unit);
  if (lower.empty() || lower == "b") return 0;
  const std::size_t power = std::string_view("kmgt").find(lower[0]);
  const std::string_view rest = std::string_view(lower).substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib")) {
    return std::nullopt;
  }
  return 10 * (power + 1);
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  return digits;
}

std::string_view UnitOf(Kind kind) {
  switch (kind) {
    case Kind::kJni:
      return "JNI resource";
    case Kind::kFd:
      return "descriptor";
    case Kind::kThread:
      return "thread";
    case Kind::kMmap:
      return "mapping";
    case Kind::kJava:
      return "Java object";
    default:
      return "block";
  }
}

}  // namespace

std::optional<std::uint64_t> ParseByteSize(std::string_view text) {
  text = Trim(text);
  const std::string_view whole = TakeDigits(text);
  std::string_view fraction;
  if (StartsWith(text, ".")) {
    text.remove_prefix(1);
    fraction = TakeDigits(text);
    if (fraction.empty()) return std::nullopt;
  }
  const std::optional<unsigned> shift = UnitShift(Trim(text));
  std::uint64_t units = 0;
  if (!shift || (*shift == 0 && !fraction.empty()) ||
      std::from_chars(whole.data(), whole.data() + whole.size(), units).ec != std::errc() ||
      units > std::numeric_limits<std::uint64_t>::max() >> *shift) {
    return std::nullopt;
  }
  // Integer arithmetic, digit by digit, so that the locale and floating-point rounding play no
  // part.
  std::uint64_t part = 0;
  for (auto digit = fraction.rbegin(); digit != fraction.rend(); ++digit) {
    part = (part + (static_cast<std::uint64_t>(*digit - '0') << *shift)) / 10;
  }
  return (units << *shift) + part;
}

std::string FormatCount(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string FormatCount(std::uint64_t count, std::string_view noun) {
  return FormatCount(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string FormatAmount(Kind kind, const Amount& amount) {
  std::string units = FormatCount(amount.blocks, UnitOf(kind));
  if (amount.bytes == 0 && !IsHeapKind(kind)) return units;
  return FormatCount(amount.bytes, "byte") + " in " + units;
}

}  // namespace leakgate::model
