#include "runtime/stop_the_world/stop_signal.hpp"

#include <linux/futex.h>
#include <ucontext.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <optional>

#include "runtime/platform/c_library.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/platform/processor.hpp"
#include "runtime/process/safepoint.hpp"

namespace leakgate::runtime {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

constexpr uid_t kOurMark = 0x6C65616B;
std::atomic<Handler> c_library_handler{nullptr};

// The system call that /proc showed the thread blocked in. It is carried in unused fields of
// siginfo_t, because the signal can arrive after the stop has timed out and its state is gone.
struct BlockedCall {
  long number;
  Address first_argument;
  std::uint32_t stack_pointer;  // Its low half.

  static BlockedCall From(const siginfo_t& info) {
    return {info.si_errno, AddressOf(info.si_value.sival_ptr),
            static_cast<std::uint32_t>(info.si_pid)};
  }

  void StoreIn(siginfo_t& info) const {
    info.si_errno = static_cast<int>(number);
    info.si_value.sival_ptr = PointerTo(first_argument);
    info.si_pid = static_cast<pid_t>(stack_pointer);
  }
};

// A futex call for a priority-inheriting lock never fails with EINTR: the kernel always restarts
// it.
bool CanBeInterrupted(const BlockedCall& call, Address second_argument) {
  const Address operation = second_argument & FUTEX_CMD_MASK;
  return call.number != SYS_futex || operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
}

// A signal sent to the process shows as pending on every thread. This dequeues it and sends it
// again to the calling thread, so that its handler runs here. False if another thread took it.
bool ClaimSignal(int signal) {
  // Sent again, a real-time signal would lose its place in the queue.
  if (signal >= kStopSignal) return true;
  siginfo_t info{};
  if (!kernel::TakeSignal(signal, info)) return false;
  kernel::QueueSignal(kernel::ThreadId(), signal, info);
  return true;
}

// The action of a signal that arrived while the thread was parked, and whose handler will run next.
std::optional<kernel::SignalAction> NextAction(const sigset_t& blocked) {
  kernel::SignalSet pending = kernel::PendingSignals();
  pending &= ~Load<std::uint64_t>(AddressOf(&blocked)) & ~kStopSignalBit;
  for (; pending != 0; pending &= pending - 1) {
    const int signal = __builtin_ctzl(pending) + 1;
    const kernel::SignalAction action = kernel::ActionOf(signal);
    const Address handler = AddressOf(action.handler);
    if (handler != AddressOf(SIG_DFL) && handler != AddressOf(SIG_IGN) && ClaimSignal(signal)) {
      return action;
    }
  }
  return std::nullopt;
}

// Hides the stop signal from the program: the interrupted system call is restarted, or fails with
// EINTR, just as if only the program's own signals had arrived.
void ResumeCall(ucontext_t& context, const BlockedCall& call) {
  const std::optional<kernel::SignalAction> action = NextAction(context.uc_sigmask);
  SignalContext state(context.uc_mcontext);
  if (!action) {
    state.RepeatCallIfInterrupted(call.number, call.first_argument);
  } else if ((action->flags & SA_RESTART) == 0 && state.WillRepeatCall(call.number) &&
             CanBeInterrupted(call, state.SecondArgument())) {
    state.InterruptCall();
  }
}

void HandleStopSignal(int signal, siginfo_t* info, void* context) {
  if (info->si_code != SI_QUEUE || info->si_uid != kOurMark) {
    const Handler handler = c_library_handler.load();
    if (handler != nullptr) handler(signal, info, context);
    return;
  }
  const SignalContext state(static_cast<ucontext_t*>(context)->uc_mcontext);
  const BlockedCall call = BlockedCall::From(*info);
  const bool was_blocked = call.number != TaskActivity::kNoSystemCall &&
                           call.stack_pointer == static_cast<std::uint32_t>(state.StackPointer());
  // A thread in a hook parks when it leaves.
  if (!this_thread.in_runtime) {
    ThreadRoots roots;
    roots.stack_pointer = state.StackPointer();
    roots.registers = state.Registers();
    roots.was_running = !was_blocked;
    // While a thread is blocked in one of the C library's system calls, its red zone and vector
    // registers hold only stale pointers. Otherwise they are roots.
    if (!was_blocked || !state.HasSpentVectorRegisters() || !IsInCLibrary(state.ProgramCounter())) {
      roots.stack_pointer -= kRedZone;
      roots.vector_registers = state.VectorRegisters();
    }
    Park(roots);
  }
  if (was_blocked) ResumeCall(*static_cast<ucontext_t*>(context), call);
}

}  // namespace

void InstallStopHandler() {
  kernel::SignalAction action = kernel::ActionOf(kStopSignal);
  if (action.handler == HandleStopSignal) return;
  if ((action.flags & SA_SIGINFO) != 0) c_library_handler.store(action.handler);
  action = {HandleStopSignal, SA_SIGINFO | SA_RESTART | SA_ONSTACK, SignalRestorer(),
            ~std::uint64_t{0}};
  constexpr unsigned long kHasRestorer = 0x04000000;
  if (action.restorer != 0) action.flags |= kHasRestorer;
  kernel::SetAction(kStopSignal, action);
}

bool SendStopSignal(pid_t tid, const TaskActivity& activity) {
  siginfo_t info{};
  info.si_signo = kStopSignal;
  info.si_code = SI_QUEUE;
  info.si_uid = kOurMark;
  BlockedCall{activity.system_call, activity.arguments[0],
              static_cast<std::uint32_t>(activity.stack_pointer)}
      .StoreIn(info);
  return kernel::QueueSignal(tid, kStopSignal, info);
}

}  // namespace leakgate::runtime
