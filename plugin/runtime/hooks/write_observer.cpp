#include "runtime/hooks/write_observer.hpp"

#include "runtime/hooks/blocking_call.hpp"

namespace leakgate::runtime {

LEAKGATE_NEXT(next_write, write);
LEAKGATE_HOOK(write, std::size_t, Write, (int descriptor, const char* bytes, std::size_t size)) {
  const auto observe = write_observer.load(std::memory_order_relaxed);
  if (Unlikely(observe != nullptr) && observe(descriptor, bytes, size)) return size;
  return CallBlocking<std::size_t>(next_write, descriptor, bytes, size);
}

}  // namespace leakgate::runtime
