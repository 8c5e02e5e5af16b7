#pragma once

#include <link.h>

#include <cstddef>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// The program headers of a loaded module.
class ElfImage {
 public:
  using Segment = ElfW(Phdr);

  // `header` must be readable. Without an ELF header there, the image has no segments.
  ElfImage(const link_map& module, Address header);

  [[nodiscard]] const Segment* begin() const { return segments_; }
  [[nodiscard]] const Segment* end() const { return segments_ + count_; }

  [[nodiscard]] Range Extent(const Segment& segment) const {
    return {bias_ + segment.p_vaddr, bias_ + segment.p_vaddr + segment.p_memsz};
  }

  // The bytes of the GNU build id, or an empty range.
  [[nodiscard]] Range BuildId() const;

 private:
  Address bias_;
  const Segment* segments_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace leakgate::runtime
