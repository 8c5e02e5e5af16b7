#include "runtime/hooks/write_observer.hpp"

#include "runtime/hooks/blocking_call.hpp"

namespace leakgate::runtime {

LEAKGATE_NEXT(next_write, write);
LEAKGATE_BLOCKING_HOOK(write, 3) {
  const auto observe = write_observer.load(std::memory_order_relaxed);
  if (Unlikely(observe != nullptr) &&
      observe(static_cast<int>(word1), PointerTo<const char>(word2), word3))
    return word3;
  return CallBlocking<Word>(next_write, LEAKGATE_WORDS_3());
}

}  // namespace leakgate::runtime
