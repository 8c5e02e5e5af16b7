// Every form of new and delete is hooked, because jemalloc, tcmalloc and mimalloc define their own,
// which never call malloc. The standard defines most forms by simpler ones: new[] calls new, for
// example. So if the program has replaced the simpler form, our hook has to call the replacement.
#include "runtime/hooks/new_delete.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <new>

#include "runtime/hooks/allocation.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

using std::align_val_t;
using std::nothrow_t;
using std::size_t;

// A member is null unless the program has replaced that form, or the simpler form that it calls.
template <typename... Alignment>
struct Replacements {
  void* (*allocate)(size_t, Alignment...);
  void (*release)(void*, Alignment...);
};

Replacements<> replaced;
Replacements<> replaced_array;
Replacements<align_val_t> replaced_aligned;
Replacements<align_val_t> replaced_aligned_array;

template <typename Function>
Function* ReplacementOr(const char* symbol, Function* otherwise) {
  void* address = dlsym(RTLD_DEFAULT, symbol);
  const bool is_ours = ModuleRangeAt(AddressOf(&replaced)).Contains(AddressOf(address));
  return address == nullptr || is_ours ? otherwise : reinterpret_cast<Function*>(address);
}

template <typename... Alignment>
Replacements<Alignment...> FindReplacements(const char* allocate, const char* release,
                                            Replacements<Alignment...> simpler) {
  return {ReplacementOr(allocate, simpler.allocate), ReplacementOr(release, simpler.release)};
}

// With Tracking::kDormant the program uses another malloc, such as a sanitizer's. new must use it
// too.
[[gnu::always_inline]] inline void* TryNew(EntryPoint entry, size_t size) {
  if (Likely(ShouldTrack())) return TrackMalloc(entry, size);
  return std::malloc(std::max<size_t>(size, 1));
}

[[gnu::always_inline]] inline void* TryNew(EntryPoint entry, size_t size, align_val_t alignment) {
  const size_t unit = std::max(static_cast<size_t>(alignment), sizeof(void*));
  return TrackAligned(entry, size, unit, [unit](size_t request) {
    void* memory = nullptr;
    const auto allocate = IsTracking() ? next_allocator.posix_memalign : posix_memalign;
    return allocate(&memory, unit, std::max<size_t>(request, 1)) == 0 ? memory : nullptr;
  });
}

[[gnu::noinline]] void CallNewHandler() {
  const std::new_handler handler = std::get_new_handler();
  if (handler == nullptr) throw std::bad_alloc();
  handler();
}

template <typename... Alignment>
[[gnu::always_inline]] inline void* New(EntryPoint entry, size_t size, Alignment... alignment) {
  for (;; CallNewHandler()) {
    void* memory = TryNew(entry, size, alignment...);
    if (Likely(memory != nullptr)) return memory;
  }
}

template <typename... Alignment>
[[gnu::always_inline]] inline void* New(const Replacements<Alignment...>& simpler, EntryPoint entry,
                                        size_t size, Alignment... alignment) {
  EnsureStarted();
  if (Unlikely(simpler.allocate != nullptr)) return simpler.allocate(size, alignment...);
  return New(entry, size, alignment...);
}

template <typename... Alignment>
[[gnu::always_inline]] inline void* NewOrNull(const Replacements<Alignment...>& simpler,
                                              EntryPoint entry, size_t size,
                                              Alignment... alignment) noexcept {
  try {
    return New(simpler, entry, size, alignment...);
  } catch (...) {
    return nullptr;
  }
}

[[gnu::always_inline]] inline void Delete(void* memory, size_t size = 0) {
  if (Likely(IsTracking())) {
    TrackFree(memory, size);
  } else {
    std::free(memory);
  }
}

template <typename... Alignment>
[[gnu::always_inline]] inline void Delete(const Replacements<Alignment...>& simpler, void* memory,
                                          size_t size, Alignment... alignment) {
  if (Unlikely(!IsTracking())) EnsureStarted();
  if (Unlikely(simpler.release != nullptr)) {
    simpler.release(memory, alignment...);
  } else {
    Delete(memory, size);
  }
}

}  // namespace

void FindReplacedOperators() {
  replaced = FindReplacements("_Znwm", "_ZdlPv", Replacements<>{});
  replaced_array = FindReplacements("_Znam", "_ZdaPv", replaced);
  replaced_aligned = FindReplacements("_ZnwmSt11align_val_t", "_ZdlPvSt11align_val_t",
                                      Replacements<align_val_t>{});
  replaced_aligned_array =
      FindReplacements("_ZnamSt11align_val_t", "_ZdaPvSt11align_val_t", replaced_aligned);
}

LEAKGATE_HOOK(_Znwm, void*, PlainNew, (size_t size)) { return New(EntryPoint::kNew, size); }
LEAKGATE_HOOK(_Znam, void*, NewArray, (size_t size)) {
  return New(replaced, EntryPoint::kNewArray, size);
}
LEAKGATE_HOOK(_ZnwmRKSt9nothrow_t, void*, NewNothrow, (size_t size, const nothrow_t&)) {
  return NewOrNull(replaced, EntryPoint::kNewNothrow, size);
}
LEAKGATE_HOOK(_ZnamRKSt9nothrow_t, void*, NewArrayNothrow, (size_t size, const nothrow_t&)) {
  return NewOrNull(replaced_array, EntryPoint::kNewArrayNothrow, size);
}
LEAKGATE_HOOK(_ZnwmSt11align_val_t, void*, AlignedNew, (size_t size, align_val_t alignment)) {
  return New(EntryPoint::kAlignedNew, size, alignment);
}
LEAKGATE_HOOK(_ZnamSt11align_val_t, void*, AlignedNewArray, (size_t size, align_val_t alignment)) {
  return New(replaced_aligned, EntryPoint::kAlignedNewArray, size, alignment);
}
LEAKGATE_HOOK(_ZnwmSt11align_val_tRKSt9nothrow_t, void*, AlignedNewNothrow,
              (size_t size, align_val_t alignment, const nothrow_t&)) {
  return NewOrNull(replaced_aligned, EntryPoint::kAlignedNewNothrow, size, alignment);
}
LEAKGATE_HOOK(_ZnamSt11align_val_tRKSt9nothrow_t, void*, AlignedNewArrayNothrow,
              (size_t size, align_val_t alignment, const nothrow_t&)) {
  return NewOrNull(replaced_aligned_array, EntryPoint::kAlignedNewArrayNothrow, size, alignment);
}

LEAKGATE_HOOK(_ZdlPv, void, PlainDelete, (void* memory)) { Delete(memory); }
LEAKGATE_HOOK(_ZdlPvm, void, SizedDelete, (void* memory, size_t size)) {
  Delete(replaced, memory, size);
}
LEAKGATE_HOOK(_ZdlPvRKSt9nothrow_t, void, DeleteNothrow, (void* memory, const nothrow_t&)) {
  Delete(replaced, memory, 0);
}
LEAKGATE_HOOK(_ZdaPv, void, DeleteArray, (void* memory)) { Delete(replaced, memory, 0); }
LEAKGATE_HOOK(_ZdaPvm, void, SizedDeleteArray, (void* memory, size_t)) {
  Delete(replaced_array, memory, 0);
}
LEAKGATE_HOOK(_ZdaPvRKSt9nothrow_t, void, DeleteArrayNothrow, (void* memory, const nothrow_t&)) {
  Delete(replaced_array, memory, 0);
}
LEAKGATE_HOOK(_ZdlPvSt11align_val_t, void, AlignedDelete, (void* memory, align_val_t)) {
  Delete(memory);
}
LEAKGATE_HOOK(_ZdlPvmSt11align_val_t, void, SizedAlignedDelete,
              (void* memory, size_t, align_val_t alignment)) {
  Delete(replaced_aligned, memory, 0, alignment);
}
LEAKGATE_HOOK(_ZdlPvSt11align_val_tRKSt9nothrow_t, void, AlignedDeleteNothrow,
              (void* memory, align_val_t alignment, const nothrow_t&)) {
  Delete(replaced_aligned, memory, 0, alignment);
}
LEAKGATE_HOOK(_ZdaPvSt11align_val_t, void, AlignedDeleteArray,
              (void* memory, align_val_t alignment)) {
  Delete(replaced_aligned, memory, 0, alignment);
}
LEAKGATE_HOOK(_ZdaPvmSt11align_val_t, void, SizedAlignedDeleteArray,
              (void* memory, size_t, align_val_t alignment)) {
  Delete(replaced_aligned_array, memory, 0, alignment);
}
LEAKGATE_HOOK(_ZdaPvSt11align_val_tRKSt9nothrow_t, void, AlignedDeleteArrayNothrow,
              (void* memory, align_val_t alignment, const nothrow_t&)) {
  Delete(replaced_aligned_array, memory, 0, alignment);
}

}  // namespace leakgate::runtime
