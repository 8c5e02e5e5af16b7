#pragma once

#include <cstddef>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

constexpr std::size_t kHugePage = 2 << 20;

constexpr std::size_t kLeastPage = 4096;

std::size_t PageSize();

// Whether this thread can read the word at `address` without a fault. It costs a system call.
bool CanRead(Address address);

// The lower of `ulimit -v` and `ulimit -d`, in bytes. SIZE_MAX if neither is set.
std::size_t AddressSpaceLimit();

// Zeroed memory that takes no room until it is touched. Failure records a fault and gives null.
void* MapPages(std::size_t bytes);
void* RemapPages(void* pages, std::size_t old_bytes, std::size_t new_bytes);
void UnmapPages(void* pages, std::size_t bytes);
// If set, it is told after those three have mapped a range, and before they unmap one.
inline void (*page_observer)(Range pages, bool is_mapped) = nullptr;

// Every scan needs the same few small arrays, and their page faults would slow a short scan. So
// buffers of this size are pooled. A reused buffer is not zeroed.
constexpr std::size_t kScratchBytes = 64 << 10;
void* TakeScratchPages();
void GiveBackScratchPages(void* pages);

// Faults in the whole pages of `range` with one system call. Otherwise a page that is first read
// and then written would cost two faults.
void PrefaultPages(Range range);

// Releases the whole pages of `range` to the system, and returns the part that was released.
// Private anonymous pages then read as zero.
Range DropPages(Range range);

// Zeroes memory without touching the pages of a large range.
void ClearMemory(Range range);

// For types whose zeroed bytes are their initial state. Running a constructor would touch every
// page.
template <typename T>
T* MapZeroed() {
  return static_cast<T*>(MapPages(sizeof(T)));
}

}  // namespace leakgate::runtime
