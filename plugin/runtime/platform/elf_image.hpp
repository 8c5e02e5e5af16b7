#pragma once

#include <link.h>

#include <cstddef>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// The program headers of a loaded module.
class ElfImage {
 public:
  using Segment = ElfW(Phdr);

  // The part of the loader's record that locates the headers. The file's e_phoff does not: a tool
  // such as patchelf can move them to another segment, or out of memory altogether.
  struct Table {
    const Segment* segments;
    Address entry;
    ElfW(Half) count;
  };
  static Address TableOf(Address record);

  explicit ElfImage(const link_map& module)
      : ElfImage(module.l_addr, Load<Table>(TableOf(AddressOf(&module)))) {}
  ElfImage(Address bias, const Table& table)
      : bias_(bias), segments_(table.segments), count_(segments_ != nullptr ? table.count : 0) {}

  [[nodiscard]] const Segment* begin() const { return segments_; }
  [[nodiscard]] const Segment* end() const { return segments_ + count_; }

  [[nodiscard]] Range Extent(const Segment& segment) const {
    return {bias_ + segment.p_vaddr, bias_ + segment.p_vaddr + segment.p_memsz};
  }

  // The bytes of the GNU build id, or an empty range.
  [[nodiscard]] Range BuildId() const;

 private:
  Address bias_;
  const Segment* segments_;
  std::size_t count_;
};

}  // namespace leakgate::runtime
