#pragma once

#include <algorithm>

#include "runtime/base/pages.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/this_thread.hpp"
#include "runtime/unwind/frame_rule.hpp"

namespace leakgate::runtime {

// The end of the calling thread's own stack. 0 if `stack_pointer` is on another, such as a fiber's,
// or if that is not known.
inline Address EndOfHomeStack(Address stack_pointer) {
  // The kernel maps nothing else this close to the top of the main thread's stack.
  constexpr std::size_t kFirstStack = 8 << 20;
  if (c_library.main_stack_top - stack_pointer < kFirstStack) return c_library.main_stack_top;
  return this_thread.stack.Contains(stack_pointer) ? this_thread.stack.end : 0;
}

// Keeps a walk from reading memory that would fault. Unwind tables can be wrong: JIT code can call
// a helper with a frame layout that the helper's table does not describe.
class ReadableStack {
 public:
  explicit ReadableStack(Address stack_pointer)
      : end_(std::max(EndOfHomeStack(stack_pointer), AlignUp(stack_pointer, kLeastPage))) {}

  // The caller's stack pointer, or null if the slots that lead to the caller cannot be read.
  [[gnu::always_inline]] const Address* BaseOf(FrameRule rule, Address stack_pointer,
                                               Address frame_pointer) {
    const bool from_frame = rule.kind() == FrameRule::Kind::kFromFramePointer;
    const Address base =
        (from_frame ? frame_pointer : stack_pointer) + rule.base_words() * sizeof(Address);
    const std::size_t slots = std::max(rule.saved_words(), 1U) * sizeof(Address);
    if (Unlikely(base < stack_pointer + slots || base > end_)) {
      if (!CanRead(base - slots) || !CanRead(base - sizeof(Address))) return nullptr;
      end_ = AlignUp(base, kLeastPage);
    }
    return PointerTo<const Address>(base);
  }

 private:
  Address end_;  // Everything can be read from the latest frame up to here.
};

}  // namespace leakgate::runtime
