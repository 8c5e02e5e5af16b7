#pragma once

// Measures how full vectors and strings are. A container that doubles its capacity allocates only
// rarely, so its growth shows in its size long before it shows in allocations.

#include <cstdint>
#include <optional>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/record.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

// The bytes in use, if the block's holder has the layout of a std::vector or a std::string.
std::optional<std::uint64_t> ContainerSize(const runtime::HolderLink& link,
                                           runtime::MemoryReader& reader);

// A stack can hold a container and also stray copies of its data pointer. Makes each link from a
// stack refer to the container itself, so that ContainerSize can read it.
void PreferContainers(runtime::ScanResult& scan);

// The length of the block up to its last nonzero byte.
std::uint64_t WrittenBytes(const runtime::Block& block, runtime::MemoryReader& reader);

// Records every vector and string of the process that has spare capacity, and how full it is.
class SpareCapacity {
 public:
  // Scans the whole heap. Throws Inconclusive.
  SpareCapacity(Inspector& inspector, const void* frame);

  // The program's own buffers that are fuller now than when they were recorded.
  std::vector<runtime::Block> Filling(Inspector& inspector) const;

 private:
  struct Buffer {
    runtime::HolderLink link;
    std::uint64_t size;
  };

  // Not on the heap, where a scan would take these records for holders of the buffers.
  runtime::MappedVector<Buffer> buffers_;
};

}  // namespace leakgate::check
