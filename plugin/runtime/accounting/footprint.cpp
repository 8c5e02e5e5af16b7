#include "runtime/accounting/footprint.hpp"

#include <dlfcn.h>

#include <cstddef>

#include "runtime/platform/c_library.hpp"
#include "runtime/process/next_allocator.hpp"

namespace leakgate::runtime {
namespace {

using std::size_t;

int (*jemalloc_control)(const char*, void*, size_t*, void*, size_t) = nullptr;
int (*tcmalloc_property)(const char*, size_t*) = nullptr;
void (*mimalloc_figures)(size_t*, size_t*, size_t*, size_t*, size_t*, size_t*, size_t*,
                         size_t*) = nullptr;

// An allocator can be loaded without being the one in use, so accept only a function of the next
// allocator, or our own stand-in for one (see hooks/allocator_rebinding.cpp).
template <typename Function>
void FindInAllocator(Function*& function, const char* symbol) {
  const Address address = AddressOf(dlsym(RTLD_NEXT, symbol));
  if (next_allocator.module.Contains(address) ||
      ModuleRangeAt(AddressOf(&c_library)).Contains(address)) {
    function = PointerTo<Function>(address);
  }
}

std::optional<std::uint64_t> OfJemalloc() {
  // jemalloc refreshes its statistics only when "epoch" is written.
  std::uint64_t epoch = 1;
  jemalloc_control("epoch", nullptr, nullptr, &epoch, sizeof epoch);
  size_t mapped = 0;
  size_t size = sizeof mapped;
  if (jemalloc_control("stats.mapped", &mapped, &size, nullptr, 0) != 0) return std::nullopt;
  return mapped;
}

std::optional<std::uint64_t> OfTcmalloc() {
  size_t heap = 0;
  size_t given_back = 0;
  if (tcmalloc_property("generic.heap_size", &heap) == 0) return std::nullopt;
  tcmalloc_property("tcmalloc.pageheap_unmapped_bytes", &given_back);
  return heap - given_back;
}

std::uint64_t OfMimalloc() {
  size_t committed = 0;
  mimalloc_figures(nullptr, nullptr, nullptr, nullptr, nullptr, &committed, nullptr, nullptr);
  return committed;
}

}  // namespace

void FindFootprintSource() {
  if (next_allocator.module.empty()) return;
  FindInAllocator(jemalloc_control, "mallctl");
  FindInAllocator(tcmalloc_property, "MallocExtension_GetNumericProperty");
  FindInAllocator(mimalloc_figures, "mi_process_info");
}

std::optional<std::uint64_t> ReadFootprint() {
  if (jemalloc_control != nullptr) return OfJemalloc();
  if (tcmalloc_property != nullptr) return OfTcmalloc();
  if (mimalloc_figures != nullptr) return OfMimalloc();
  if (!next_allocator.module.empty()) return std::nullopt;
  return MallocFootprint();
}

}  // namespace leakgate::runtime
