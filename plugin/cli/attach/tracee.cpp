#include "cli/attach/tracee.hpp"

#include <cpuid.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <utility>

#include "cli/attach/target_memory.hpp"

namespace leakgate::cli {
namespace {

// What an interrupted system call returns inside the kernel, which then makes it again.
constexpr long kRestartIfAsked = -512;
constexpr long kRestartUnlessHandled = -514;
constexpr long kRestartWithTimeLeft = -516;

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Turns what ptrace gives into what a signal frame holds. The kernel refuses an area that is larger
// than the thread's own, so it ends after the last component in use.
std::string ForSignalFrame(std::string area) {
  constexpr std::size_t kNoteOffset = 464;
  constexpr std::size_t kHeaderOffset = 512;
  constexpr unsigned kLayoutLeaf = 0xD;
  std::uint64_t in_use = 0;
  std::memcpy(&in_use, &area[kHeaderOffset], sizeof in_use);
  unsigned end = kHeaderOffset + 64;
  for (unsigned component = 2; component < 63; ++component) {
    unsigned size = 0;
    unsigned offset = 0;
    unsigned unused = 0;
    if ((in_use >> component & 1) == 0) continue;
    __get_cpuid_count(kLayoutLeaf, component, &size, &offset, &unused, &unused);
    end = std::max(end, offset + size);
  }
  const std::uint32_t last_word = FP_XSTATE_MAGIC2;
  const _fpx_sw_bytes note{FP_XSTATE_MAGIC1, end + unsigned{sizeof last_word}, in_use | 3, end, {}};
  area.resize(end);
  return area.replace(kNoteOffset, sizeof note, BytesOf(note)).append(BytesOf(last_word));
}

ucontext_t ContextOf(const user_regs_struct& from) {
  constexpr unsigned long kHasExtendedStateAndSegment = 7;
  ucontext_t context{};
  context.uc_flags = kHasExtendedStateAndSegment;
  context.uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE;  // Invalid, so the signal stack stays.
  // In the order of REG_R8 to REG_CSGSFS.
  const std::array words{from.r8,
                         from.r9,
                         from.r10,
                         from.r11,
                         from.r12,
                         from.r13,
                         from.r14,
                         from.r15,
                         from.rdi,
                         from.rsi,
                         from.rbp,
                         from.rbx,
                         from.rdx,
                         from.rax,
                         from.rcx,
                         from.rsp,
                         from.rip,
                         from.eflags,
                         from.cs | from.ss << 48};
  std::copy(words.begin(), words.end(), context.uc_mcontext.gregs);
  return context;
}

}  // namespace

Tracee::Tracee(pid_t thread) : thread_(thread) {
  if (ptrace(PTRACE_SEIZE, thread, 0, PTRACE_O_TRACESYSGOOD) != 0) {
    error_ = errno;
  } else {
    ptrace(PTRACE_INTERRUPT, thread, 0, 0);
  }
}

Tracee::~Tracee() {
  if (error_ == 0 && WaitForStop(std::chrono::steady_clock::now() + std::chrono::seconds(1))) {
    ptrace(PTRACE_DETACH, thread_, 0, signal_);
  }
}

std::optional<int> Tracee::Wait(Deadline deadline) {
  while (!has_ended_) {
    int status = 0;
    const pid_t result = waitpid(thread_, &status, __WALL | WNOHANG);
    if (result > 0 && WIFSTOPPED(status)) return status;
    has_ended_ = result != 0;
    if (std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  return std::nullopt;
}

bool Tracee::WaitForStop(Deadline deadline) {
  if (is_stopped_) return true;
  const std::optional<int> status = Wait(deadline);
  if (!status) return false;
  is_stopped_ = true;
  const bool is_for_signal = *status >> 16 == 0 && WSTOPSIG(*status) < NSIG;
  signal_ = is_for_signal ? WSTOPSIG(*status) : 0;
  ptrace(PTRACE_GETREGS, thread_, 0, &registers_);
  // epoll_wait and a few others fail after a mere stop.
  if (SystemCall() >= 0 && static_cast<long>(registers_.rax) == -EINTR) {
    registers_.rax = kRestartUnlessHandled;
    ptrace(PTRACE_SETREGS, thread_, 0, &registers_);
  }
  return true;
}

std::string Tracee::ExtendedRegisters() const {
  std::string area(16 << 10, '\0');
  iovec place{area.data(), area.size()};
  area.resize(ptrace(PTRACE_GETREGSET, thread_, NT_X86_XSTATE, &place) == 0 ? place.iov_len : 0);
  return area;
}

bool Tracee::WasInterrupted() const {
  const auto result = static_cast<long>(registers_.rax);
  return SystemCall() >= 0 && result <= kRestartIfAsked && result >= kRestartWithTimeLeft;
}

// The registers with which the thread goes on, without the kernel's help to restart its call.
user_regs_struct Tracee::Rewound(bool keeps_time_left) const {
  constexpr int kCallSize = 2;
  user_regs_struct registers = registers_;
  registers.orig_rax = -1;
  if (!WasInterrupted()) return registers;
  const auto result = static_cast<long>(registers.rax);
  if (has_handled_signal_ && result <= kRestartUnlessHandled) {
    registers.rax = -EINTR;  // For the program's own signal.
    return registers;
  }
  registers.rax =
      keeps_time_left && result == kRestartWithTimeLeft ? SYS_restart_syscall : SystemCall();
  registers.rip -= kCallSize;
  return registers;
}

// Gives the stack pointer for a function that is to return through the frame.
std::uint64_t Tracee::PushSignalFrame(const Target& target, std::uint64_t below,
                                      std::uint64_t sigreturn) const {
  const std::string area = ExtendedRegisters();
  ucontext_t context = ContextOf(Rewound(/*keeps_time_left=*/false));
  if (area.empty() ||
      ptrace(PTRACE_GETSIGMASK, thread_, sizeof(std::uint64_t), &context.uc_sigmask) != 0) {
    throw std::runtime_error("the kernel does not show its registers");
  }
  const std::uint64_t state = (below - area.size() - sizeof(std::uint32_t)) / 64 * 64;
  context.uc_mcontext.fpregs = reinterpret_cast<fpregset_t>(state);  // NOLINT(*-int-to-ptr)
  const std::uint64_t frame = (state - sizeof context) / 16 * 16 - sizeof sigreturn;
  WriteMemory(target, state, ForSignalFrame(area));
  WriteMemory(target, frame, std::string(BytesOf(sigreturn)).append(BytesOf(context)));
  return frame;
}

// The function returns as a signal handler does. So the thread restores itself, should this process
// be gone by then. Otherwise it is restored from here, which also keeps the time left of a wait.
void Tracee::Call(const Target& target, std::uint64_t sigreturn, std::uint64_t function,
                  const std::string& text, std::uint64_t number) {
  const std::string area = ExtendedRegisters();
  user_regs_struct call = registers_;
  call.rdi = registers_.rsp - kRedZone - text.size() - 1;
  WriteMemory(target, call.rdi, {text.c_str(), text.size() + 1});
  call.rsi = number;
  call.rsp = PushSignalFrame(target, call.rdi, sigreturn);
  call.rip = function;
  call.orig_rax = -1;
  ptrace(PTRACE_SETREGS, thread_, 0, &call);

  const Deadline deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  for (int signal = 0;;) {
    ptrace(PTRACE_SYSCALL, thread_, 0, signal);
    const std::optional<int> status = Wait(deadline);
    is_stopped_ = status.has_value();
    if (!status) throw std::runtime_error(has_ended_ ? "it has ended" : "its loader is busy");
    const bool is_in_call = WSTOPSIG(*status) == (SIGTRAP | 0x80);
    signal = is_in_call || *status >> 16 != 0 ? 0 : WSTOPSIG(*status);
    user_regs_struct now{};
    ptrace(PTRACE_GETREGS, thread_, 0, &now);
    if (!is_in_call || now.orig_rax != SYS_rt_sigreturn) continue;
    if (now.rsp == call.rsp + sizeof sigreturn) break;
    has_handled_signal_ = true;
  }
  iovec place{const_cast<char*>(area.data()), area.size()};
  ptrace(PTRACE_SETREGSET, thread_, NT_X86_XSTATE, &place);
  const user_regs_struct restored = Rewound(/*keeps_time_left=*/true);
  ptrace(PTRACE_SETREGS, thread_, 0, &restored);
}

}  // namespace leakgate::cli
