#pragma once

#include <cstdio>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/core/address.hpp"
#include "runtime/scan/memory_reader.hpp"

namespace leakgate::runtime {

// The C library links every open FILE into one list, and those of popen into a second one. If a
// scan followed those links, a forgotten fclose or pclose would never be a leak.
class OpenStreams {
 public:
  explicit OpenStreams(MemoryReader& reader);

  // Whether the word at `address`, which points into `target`, is such a link.
  [[nodiscard]] bool IsLink(Address address, const Block& target) const;

 private:
  [[nodiscard]] bool IsInStream(Address address, std::size_t size = sizeof(FILE)) const;

  MappedVector<Address> streams_;  // Sorted.
};

}  // namespace leakgate::runtime
