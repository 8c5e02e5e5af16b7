#pragma once

#include <cpuid.h>
#include <sys/user.h>
#include <ucontext.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>

#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Whether FrameRule can describe this processor's frames.
constexpr bool kHasFastUnwinder = true;
// Whether a thread's static thread-local variables lie below its descriptor, and not above it.
constexpr bool kThreadLocalsAreBelowDescriptor = true;
// The bytes below the stack pointer that a function may use without moving the pointer.
constexpr std::size_t kRedZone = 128;
// PTHREAD_STACK_MIN, which is no longer a constant in the headers.
constexpr std::size_t kLeastThreadStack = 16 << 10;

// Registers, by their DWARF numbers. A call preserves rbx, rbp and r12 to r15.
constexpr int kFramePointerRegister = 6;
constexpr std::array<int, 6> kPreservedRegisters{3, 6, 12, 13, 14, 15};

// Stores the preserved registers at `words`, and the stack pointer after them.
[[gnu::always_inline]] inline void SavePreservedRegisters(void* words) {
  asm volatile(
      "movq %%rbx, 0(%0)\n movq %%rbp, 8(%0)\n movq %%r12, 16(%0)\n movq %%r13, 24(%0)\n"
      "movq %%r14, 32(%0)\n movq %%r15, 40(%0)\n movq %%rsp, 48(%0)"
      :
      : "r"(words)
      : "memory");
}

inline long EnterKernel(long number, const std::array<long, 6>& arguments) {
  const auto [first, second, third, fourth, fifth, sixth] = arguments;
  register long r10 asm("r10") = fourth;
  register long r8 asm("r8") = fifth;
  register long r9 asm("r9") = sixth;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

// The first words of a function that has been made to jump elsewhere.
constexpr bool kCanWriteJumps = true;
constexpr std::array<Address, 2> JumpTo(Address target) {
  return {0xCCCC'0000'0002'25FF, target};  // jmp *2(%rip)
}
constexpr Address kJumpToSelf = 0xFEEB;

// The code to which a signal handler returns, or 0 if the kernel supplies it. Unwinders know a
// signal frame by exactly these instructions.
inline Address SignalRestorer() {
  Address restorer = 0;
  asm(".pushsection .text.leakgate_restorer, \"ax\"\n nop\n"
      "1: movq $15, %%rax\n syscall\n .popsection\n leaq 1b(%%rip), %0"
      : "=r"(restorer));
  return restorer;
}

// Zeroes the vector registers that no caller expects to be preserved.
[[gnu::always_inline]] inline void ClearScratchVectors() {
  asm volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n pxor %%xmm\\n, %%xmm\\n\n .endr"
               :
               :
               : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                 "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

// The state of a thread that a signal has interrupted.
class SignalContext {
 public:
  explicit SignalContext(mcontext_t& state) : state_(state), registers_(state.gregs) {}

  [[nodiscard]] Address StackPointer() const { return registers_[REG_RSP]; }
  [[nodiscard]] Address ProgramCounter() const { return registers_[REG_RIP]; }
  [[nodiscard]] Address SecondArgument() const { return registers_[REG_RSI]; }
  [[nodiscard]] Range Registers() const { return RangeOf(state_.gregs); }

  // The area in which the kernel saved the vector registers. See ForEachVectorRegisterRange.
  [[nodiscard]] Range VectorRegisters() const {
    // The kernel notes the size of the extended state in the last bytes of the basic state.
    constexpr std::size_t kNoteOffset = 464;
    const Address begin = AddressOf(state_.fpregs);
    if (begin == 0) return {};
    const auto note = Load<_fpx_sw_bytes>(begin + kNoteOffset);
    return {begin, begin + (note.magic1 == FP_XSTATE_MAGIC1 ? note.xstate_size : kNoteOffset)};
  }

  // Whether the thread is in a system call, across which no vector register is preserved.
  [[nodiscard]] bool HasSpentVectorRegisters() const { return IsAfterCall() || IsBeforeRepeat(); }

  // Whether the kernel will make this system call again when the handler returns.
  [[nodiscard]] bool WillRepeatCall(long number) const {
    return registers_[REG_RAX] == number && IsBeforeRepeat();
  }

  // Makes such a call fail with EINTR instead.
  void InterruptCall() {
    registers_[REG_RAX] = -EINTR;
    registers_[REG_RIP] += kCallSize;
  }

  // If system call `number` has just failed with EINTR, rewinds the thread to make the call again.
  void RepeatCallIfInterrupted(long number, Address first_argument) {
    if (registers_[REG_RAX] != -EINTR || !IsAfterCall() ||
        static_cast<Address>(registers_[REG_RDI]) != first_argument) {
      return;
    }
    registers_[REG_RAX] = number;
    registers_[REG_RIP] -= kCallSize;
  }

 private:
  static constexpr int kCallSize = 2;

  // The syscall instruction leaves its return address in rcx.
  [[nodiscard]] bool IsAfterCall() const { return registers_[REG_RCX] == registers_[REG_RIP]; }
  [[nodiscard]] bool IsBeforeRepeat() const {
    return registers_[REG_RCX] == registers_[REG_RIP] + kCallSize;
  }

  const mcontext_t& state_;
  greg_t* registers_;
};

// Where XSAVE has put one component of the extended state, such as the upper halves of AVX.
inline Range XsaveComponent(Range saved, unsigned component) {
  struct Place {
    unsigned offset;
    unsigned size;
  };
  // Cached, because CPUID traps in a virtual machine. One thread scans at a time.
  static std::array<Place, 63> places{};
  constexpr unsigned kLayoutLeaf = 0xD;
  Place& place = places[component];
  if (unsigned unused = 0; place.size == 0) {
    __get_cpuid_count(kLayoutLeaf, component, &place.size, &place.offset, &unused, &unused);
  }
  return {saved.begin + place.offset, saved.begin + place.offset + place.size};
}

// Calls visit(range) for the parts of SignalContext::VectorRegisters that hold registers. The
// kernel leaves the other parts unwritten, and the stale pointers in them would hide leaks.
template <typename Visit>
void ForEachVectorRegisterRange(Range saved, Visit visit) {
  constexpr Range kBasicRegisters{32, 416};
  constexpr Range kHeader{512, 576};  // It starts with one bit for each component in use.
  constexpr unsigned kFirstExtendedComponent = 2;
  constexpr unsigned kProtectionKeys = 9;  // Only half of its word is written.
  if (saved.empty()) return;
  visit(Range{saved.begin + kBasicRegisters.begin, saved.begin + kBasicRegisters.end});
  if (saved.size() < kHeader.end) return;
  const auto in_use = Load<std::uint64_t>(saved.begin + kHeader.begin);
  for (unsigned component = kFirstExtendedComponent; component < 63; ++component) {
    if ((in_use >> component & 1) == 0 || component == kProtectionKeys) continue;
    const Range part = XsaveComponent(saved, component);
    // Under an emulator, CPUID can disagree with the saved area. Then scan all of the area: a
    // missed leak is better than a false one.
    const bool fits =
        !part.empty() && part.begin >= saved.begin + kHeader.end && part.end <= saved.end;
    visit(fits ? part : saved);
  }
}

// After a ptrace stop, some system calls, such as epoll_wait, fail with EINTR. This changes the
// registers so that such a call is made again. False if it has changed nothing.
inline bool RepeatTracedCall(user_regs_struct& registers) {
  constexpr long kRestartUnlessHandled = -514;
  if (static_cast<long>(registers.orig_rax) < 0 || static_cast<long>(registers.rax) != -EINTR) {
    return false;
  }
  registers.rax = kRestartUnlessHandled;
  return true;
}

}  // namespace leakgate::runtime
