#pragma once

// GoogleTest keeps a test's `this` in callee-saved registers, so every jmp_buf, fiber and thread
// that the test makes can get a copy, as can a callback. Those outlive the object, and would hide a
// later leak that took its address. So the memory of the latest test objects is not reused.

#include "runtime/base/address.hpp"
#include "runtime/base/branch.hpp"
#include "runtime/process/this_thread.hpp"

namespace leakgate::runtime {

constexpr Address kTestObjectAwaited = 1;

// The next block that this thread allocates is the test's object. A wrong guess does no harm.
inline void AwaitTestObject() { this_thread.test_object = kTestObjectAwaited; }

[[gnu::always_inline]] inline void NoticeTestObject(void* memory) {
  if (Unlikely(this_thread.test_object == kTestObjectAwaited)) {
    this_thread.test_object = ~AddressOf(memory);
  }
}

[[gnu::always_inline]] inline bool IsTestObject(void* memory) {
  return this_thread.test_object == ~AddressOf(memory);
}

// Call it in place of the next allocator's free, while the block is still in the table.
void RetireTestObject(void* memory);

}  // namespace leakgate::runtime
