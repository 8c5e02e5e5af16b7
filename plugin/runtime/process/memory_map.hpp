#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

struct Mapping {
  Range extent;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  std::string_view path;
  bool readable = false;
  bool writable = false;
  bool shared = false;

  // From a line of the kernel's list, to which `path` then points.
  static Mapping Parse(std::string_view text);

  // Shared memory has an inode and a path too, but no file on a disk.
  [[nodiscard]] bool is_of_file() const;
  [[nodiscard]] bool is_of_device() const;
};

// The kernel's list of this process's mappings at one moment.
class MemoryMap {
 public:
  // False if /proc cannot be read.
  bool Read();

  [[nodiscard]] std::string_view text() const { return {text_.begin(), text_.size()}; }
  [[nodiscard]] const Mapping* begin() const { return mappings_.begin(); }
  [[nodiscard]] const Mapping* end() const { return mappings_.end(); }

  // The mapping that holds `address`, or null.
  [[nodiscard]] const Mapping* Find(Address address) const {
    const Mapping* mapping = FirstEndingAfter(address);
    return mapping != end() && mapping->extent.Contains(address) ? mapping : nullptr;
  }

  // Calls visit(part, mapping) for each mapped part of `range`.
  template <typename Visit>
  void ForEachPart(Range range, Visit visit) const {
    for (const Mapping* mapping = FirstEndingAfter(range.begin);
         mapping != end() && mapping->extent.begin < range.end; ++mapping) {
      visit(range.ClippedTo(mapping->extent), *mapping);
    }
  }

  [[nodiscard]] const Mapping* FirstEndingAfter(Address address) const {
    return std::partition_point(begin(), end(), [address](const Mapping& mapping) {
      return mapping.extent.end <= address;
    });
  }

 private:
  MappedVector<char> text_;
  MappedVector<Mapping> mappings_;
};

}  // namespace leakgate::runtime
