#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"

namespace leakgate::runtime {

// The allocator that follows us in link order: glibc's, jemalloc, tcmalloc or mimalloc.
struct NextAllocator {
  void* (*malloc)(std::size_t) = nullptr;
  void (*free)(void*) = nullptr;
  void* (*calloc)(std::size_t, std::size_t) = nullptr;
  void* (*realloc)(void*, std::size_t) = nullptr;
  void* (*memalign)(std::size_t, std::size_t) = nullptr;
  void* (*aligned_alloc)(std::size_t, std::size_t) = nullptr;
  int (*posix_memalign)(void**, std::size_t, std::size_t) = nullptr;
  std::size_t (*usable_size)(void*) = nullptr;
  // Requests are raised to this, so that no two blocks start in one granule of the block table.
  std::size_t smallest_request = 0;
  // The allocator's library, if it has one of its own. Its globals and mappings are not roots.
  Range module;
  // The allocator's thread-locals, as offsets into ThreadStorage. They are not roots either.
  Range thread_locals;

  // Calls visit(member, symbol) for each of the functions.
  template <typename Visit>
  void ForEachFunction(Visit visit) {
    visit(malloc, "malloc");
    visit(free, "free");
    visit(calloc, "calloc");
    visit(realloc, "realloc");
    visit(memalign, "memalign");
    visit(aligned_alloc, "aligned_alloc");
    visit(posix_memalign, "posix_memalign");
    visit(usable_size, "malloc_usable_size");
  }

  [[nodiscard]] bool is_glibc() const { return smallest_request == 0; }

  // Allocators other than glibc's put blocks back to back. Without a byte of padding, the end
  // pointer of every full vector would keep the next block alive.
  [[nodiscard]] std::size_t RequestFor(std::size_t size) const {
    return Likely(is_glibc()) ? size : std::max({size, size + 1, smallest_request});
  }
};

inline NextAllocator next_allocator;

}  // namespace leakgate::runtime
