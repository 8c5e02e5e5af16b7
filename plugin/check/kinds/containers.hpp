#pragma once

// A container that doubles takes new memory only now and then, but fills it all the time.

#include <cstdint>
#include <optional>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/scan/memory_reader.hpp"
#include "runtime/scan/scan.hpp"

namespace leakgate::check {

// The bytes in use, if what holds the block looks like a std::vector or a std::string.
std::optional<std::uint64_t> ContainerSize(const runtime::HolderLink& link,
                                           runtime::MemoryReader& reader);

// A stack can hold copies of a container's pointer. Makes each reach name the container itself.
void PreferContainers(runtime::ScanResult& scan);

// Up to the block's last byte that is not zero.
std::uint64_t WrittenBytes(const runtime::Block& block, runtime::MemoryReader& reader);

// Every vector and string of the process that has room to spare, and how full it was.
class SpareCapacity {
 public:
  // Scans. Throws Inconclusive.
  SpareCapacity(Inspector& inspector, const void* frame);

  // The program's own buffers that have been filled further since.
  std::vector<runtime::Block> Filling(Inspector& inspector) const;

 private:
  struct Buffer {
    runtime::HolderLink link;
    std::uint64_t size;
  };

  // Off the heap, where the scan would take them for holders.
  runtime::MappedVector<Buffer> buffers_;
};

}  // namespace leakgate::check
