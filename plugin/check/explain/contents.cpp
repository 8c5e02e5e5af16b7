#include "check/explain/contents.hpp"

#include <algorithm>
#include <cctype>

#include "formats/io/printable.hpp"
#include "model/values/text.hpp"
#include "runtime/process.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {
namespace {

constexpr std::size_t kLongestText = 60;

std::string_view ReadableBytes(runtime::Range range) {
  const bool can_read = !range.empty() &&
                        runtime::CanRead(runtime::AlignDown(range.begin, sizeof(void*))) &&
                        runtime::CanRead(runtime::AlignDown(range.end - 1, sizeof(void*)));
  return can_read ? std::string_view(runtime::PointerTo<const char>(range.begin), range.size())
                  : std::string_view();
}

std::string TextOfBytes(runtime::Range range) {
  // Fewer letters are often just a number.
  constexpr std::size_t kShortestText = 4;
  const std::string_view bytes =
      ReadableBytes(range.ClippedTo({0, range.begin + kLongestText + 1}));
  std::string_view text = bytes.substr(0, bytes.find('\0'));
  const bool is_cut = text.size() > kLongestText;
  if (is_cut) {
    // Before the first byte of a character.
    while (!text.empty() && (text.back() & 0xC0) == 0x80) text.remove_suffix(1);
    if (!text.empty()) text.remove_suffix(1);
  }
  const bool has_controls = std::any_of(text.begin(), text.end(), [](unsigned char letter) {
    return letter < ' ' && std::isspace(letter) == 0 && letter != '\x1b';
  });
  if (text.size() < kShortestText || has_controls ||
      model::Contains(formats::Printable(text), "\xEF\xBF\xBD"))
    return {};
  return std::string(text) + (is_cut ? "..." : "");
}

}  // namespace

std::uint64_t NumberIn(const runtime::Block& block, std::size_t offset, std::size_t size) {
  std::uint64_t number = 0;
  if (size > sizeof(number) || offset + size > block.size) return 0;
  // Every processor that leakgate runs on is little-endian.
  ReadableBytes({block.begin + offset, block.begin + offset + size})
      .copy(reinterpret_cast<char*>(&number), size);
  return number;
}

std::string TextIn(const runtime::Block& block) {
  const runtime::Address first = FirstWordOf(block);
  runtime::Block target;
  if (first > runtime::kAddressMask || !runtime::block_table.FindAround(first, target)) {
    return runtime::LinkMapAt(first) == nullptr ? TextOfBytes(ExtentOf(block)) : "";
  }
  // libstdc++'s std::string starts with a pointer and a length. Any other pointer is no text.
  if (block.size != sizeof(std::string)) return {};
  const runtime::Range text{first, first + runtime::Load(block.begin + sizeof(void*))};
  return !text.empty() && ExtentOf(target).Contains(text.end) ? TextOfBytes(text) : "";
}

}  // namespace leakgate::check
