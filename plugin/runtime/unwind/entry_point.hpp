#pragma once

#include <cstdint>

namespace leakgate::runtime {

// The hooked function through which a block or a handle was made: X(enumerator, symbol).
#define LEAKGATE_ENTRY_POINTS(X)                                   \
  X(kMalloc, "malloc")                                             \
  X(kCalloc, "calloc")                                             \
  X(kRealloc, "realloc")                                           \
  X(kReallocarray, "reallocarray")                                 \
  X(kMemalign, "memalign")                                         \
  X(kAlignedAlloc, "aligned_alloc")                                \
  X(kPosixMemalign, "posix_memalign")                              \
  X(kValloc, "valloc")                                             \
  X(kPvalloc, "pvalloc")                                           \
  X(kStrdup, "strdup")                                             \
  X(kStrndup, "strndup")                                           \
  X(kNew, "_Znwm")                                                 \
  X(kNewArray, "_Znam")                                            \
  X(kNewNothrow, "_ZnwmRKSt9nothrow_t")                            \
  X(kNewArrayNothrow, "_ZnamRKSt9nothrow_t")                       \
  X(kAlignedNew, "_ZnwmSt11align_val_t")                           \
  X(kAlignedNewArray, "_ZnamSt11align_val_t")                      \
  X(kAlignedNewNothrow, "_ZnwmSt11align_val_tRKSt9nothrow_t")      \
  X(kAlignedNewArrayNothrow, "_ZnamSt11align_val_tRKSt9nothrow_t") \
  X(kPthreadCreate, "pthread_create")                              \
  X(kThrdCreate, "thrd_create")                                    \
  X(kDescriptor, "open")                                           \
  X(kMmap, "mmap")                                                 \
  X(kMremap, "mremap")                                             \
  X(kFree, "free")

enum class EntryPoint : std::uint8_t {
  kNone,
#define LEAKGATE_ENUMERATOR(enumerator, symbol) enumerator,
  LEAKGATE_ENTRY_POINTS(LEAKGATE_ENUMERATOR)
#undef LEAKGATE_ENUMERATOR
};

constexpr bool IsOperatorNew(EntryPoint entry) {
  return entry >= EntryPoint::kNew && entry <= EntryPoint::kAlignedNewArrayNothrow;
}

constexpr const char* EntryPointSymbol(EntryPoint entry) {
  switch (entry) {
#define LEAKGATE_CASE(enumerator, symbol) \
  case EntryPoint::enumerator:            \
    return symbol;
    LEAKGATE_ENTRY_POINTS(LEAKGATE_CASE)
#undef LEAKGATE_CASE
    default:
      return "";
  }
}

}  // namespace leakgate::runtime
