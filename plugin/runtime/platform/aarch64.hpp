#pragma once

// x86_64.hpp says what these names mean.

#include <sys/user.h>
#include <ucontext.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

constexpr bool kHasFastUnwinder = false;
// A function may be shorter than a jump to any address.
constexpr bool kCanWriteJumps = false;
constexpr std::array<Address, 2> JumpTo(Address /*target*/) { return {}; }
constexpr Address kJumpToSelf = 0;
constexpr bool kThreadLocalsAreBelowDescriptor = false;
constexpr std::size_t kRedZone = 0;
constexpr std::size_t kLeastThreadStack = 128 << 10;

constexpr int kFramePointerRegister = 29;
// x19 to x29, and d8 to d15, into which compilers also spill pointers.
constexpr std::array<int, 19> kPreservedRegisters{19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
                                                  29, 72, 73, 74, 75, 76, 77, 78, 79};

[[gnu::always_inline]] inline void SavePreservedRegisters(void* words) {
  asm volatile(
      "stp x19, x20, [%0]\n stp x21, x22, [%0, 16]\n stp x23, x24, [%0, 32]\n"
      "stp x25, x26, [%0, 48]\n stp x27, x28, [%0, 64]\n str x29, [%0, 80]\n"
      "stp d8, d9, [%0, 88]\n stp d10, d11, [%0, 104]\n stp d12, d13, [%0, 120]\n"
      "stp d14, d15, [%0, 136]\n mov x9, sp\n str x9, [%0, 152]"
      :
      : "r"(words)
      : "x9", "memory");
}

inline long EnterKernel(long number, const std::array<long, 6>& arguments) {
  const auto [first, second, third, fourth, fifth, sixth] = arguments;
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = first;
  register long x1 asm("x1") = second;
  register long x2 asm("x2") = third;
  register long x3 asm("x3") = fourth;
  register long x4 asm("x4") = fifth;
  register long x5 asm("x5") = sixth;
  asm volatile("svc #0"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
               : "memory");
  return x0;
}

inline Address SignalRestorer() { return 0; }

// Compilers take these first for their temporaries.
[[gnu::always_inline]] inline void ClearScratchVectors() {
  asm volatile(".irp n, 0,1,2,3,4,5,6,7,28,29,30,31\n movi v\\n\\().2d, #0\n .endr"
               :
               :
               : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v28", "v29", "v30", "v31");
}

class SignalContext {
 public:
  explicit SignalContext(mcontext_t& state) : state_(state) {}

  [[nodiscard]] Address StackPointer() const { return state_.sp; }
  [[nodiscard]] Address ProgramCounter() const { return state_.pc; }
  [[nodiscard]] Address SecondArgument() const { return state_.regs[1]; }
  [[nodiscard]] Range Registers() const { return RangeOf(state_.regs); }

  [[nodiscard]] Range VectorRegisters() const {
    constexpr std::size_t kFirstRecordSize = 528;
    return {AddressOf(&state_.__reserved), AddressOf(&state_.__reserved) + kFirstRecordSize};
  }

  // A call preserves eight vector registers, so they always have to be scanned.
  [[nodiscard]] static bool HasSpentVectorRegisters() { return false; }

  [[nodiscard]] bool WillRepeatCall(long number) const { return IsCallAt(state_.pc, number); }

  void InterruptCall() {
    state_.regs[0] = -EINTR;
    state_.pc += kCallSize;
  }

  void RepeatCallIfInterrupted(long number, Address first_argument) {
    if (static_cast<long>(state_.regs[0]) != -EINTR || !IsCallAt(state_.pc - kCallSize, number)) {
      return;
    }
    state_.regs[0] = first_argument;
    state_.pc -= kCallSize;
  }

 private:
  static constexpr int kCallSize = 4;

  [[nodiscard]] bool IsCallAt(Address code, long number) const {
    constexpr std::uint32_t kSupervisorCall = 0xD4000001;
    return static_cast<long>(state_.regs[8]) == number &&
           Load<std::uint32_t>(code) == kSupervisorCall;
  }

  mcontext_t& state_;
};

template <typename Visit>
void ForEachVectorRegisterRange(Range saved, Visit visit) {
  visit(saved);
}

// The call cannot be repeated: the kernel has overwritten its first argument with the result.
inline bool RepeatTracedCall(user_regs_struct& /*registers*/) { return false; }

}  // namespace leakgate::runtime
