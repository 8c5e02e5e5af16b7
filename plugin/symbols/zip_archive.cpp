#include "symbols/zip_archive.hpp"

#include "symbols/mapped_file.hpp"

namespace leakgate::symbols {
namespace {

constexpr std::string_view kEndMark = "PK\5\6";
constexpr std::string_view kEntryMark = "PK\1\2";
constexpr std::size_t kEntrySize = 46;
constexpr std::size_t kLocalHeaderSize = 30;
constexpr std::size_t kLongestEnd = 22 + 0xffff;

// Little-endian. Bytes past the end count as zero.
std::uint64_t Field(std::string_view record, std::size_t offset, std::size_t size) {
  const std::string_view bytes = Slice(record, offset, size);
  std::uint64_t value = 0;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    value = value << 8U | static_cast<unsigned char>(*byte);
  }
  return value;
}

}  // namespace

std::optional<ZipEntry> StoredEntryAt(std::string_view archive, std::uint64_t offset) {
  const std::string_view tail =
      archive.size() > kLongestEnd ? archive.substr(archive.size() - kLongestEnd) : archive;
  const std::size_t end = tail.rfind(kEndMark);
  if (end == std::string_view::npos) return std::nullopt;

  std::string_view entry = Slice(archive, Field(tail, end + 16, 4));
  while (entry.substr(0, kEntryMark.size()) == kEntryMark) {
    const bool is_stored = Field(entry, 10, 2) == 0;
    const std::uint64_t size = Field(entry, 20, 4);
    const std::uint64_t name_size = Field(entry, 28, 2);
    const std::uint64_t header = Field(entry, 42, 4);
    if (is_stored && header <= offset) {
      // Use the local header's lengths: only they include the padding that aligns the data.
      const std::uint64_t start = header + kLocalHeaderSize + Field(archive, header + 26, 2) +
                                  Field(archive, header + 28, 2);
      if (offset >= start && offset - start < size) {
        return ZipEntry{std::string(Slice(entry, kEntrySize, name_size)), start};
      }
    }
    entry = Slice(entry, kEntrySize + name_size + Field(entry, 30, 2) + Field(entry, 32, 2));
  }
  return std::nullopt;
}

}  // namespace leakgate::symbols
