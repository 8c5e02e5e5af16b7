#include "runtime/stop_the_world/traced_registers.hpp"

#include <elf.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>

#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

struct Trace {
  pid_t tid;
  user_regs_struct registers;
  long error;
};

int RunTracer(void* argument) {
  Trace& trace = *static_cast<Trace*>(argument);
  trace.error = kernel::Trace(PTRACE_SEIZE, trace.tid);
  if (trace.error != 0) return 0;
  kernel::Trace(PTRACE_INTERRUPT, trace.tid);
  const int status = kernel::Await(trace.tid);
  iovec registers{&trace.registers, sizeof(trace.registers)};
  trace.error = kernel::Trace(PTRACE_GETREGSET, trace.tid, NT_PRSTATUS, &registers);
  // Any other stop is for a signal, which the thread must still get.
  const bool is_our_stop = status >> 16 == PTRACE_EVENT_STOP;
  if (trace.error == 0 && is_our_stop && RepeatTracedCall(trace.registers)) {
    kernel::Trace(PTRACE_SETREGSET, trace.tid, NT_PRSTATUS, &registers);
  }
  kernel::Trace(PTRACE_DETACH, trace.tid, 0, is_our_stop ? 0 : WSTOPSIG(status));
  return 0;
}

// A thread may not ptrace its own process, so a child process does it. The child shares our memory
// and has all signals blocked.
void TraceFromChild(Trace& trace) {
  alignas(16) std::array<char, 4096> stack;
  const kernel::SignalSet blocked = kernel::BlockSignals(~kernel::SignalSet{0});
  const int child = clone(RunTracer, stack.data() + stack.size(),
                          CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_UNTRACED, &trace);
  if (child > 0) kernel::Await(child);
  kernel::BlockSignals(blocked);
}

}  // namespace

void AddTracedRegisters(pid_t tid, MappedVector<Address>& values) {
  Trace trace{tid, {}, -EAGAIN};
  TraceFromChild(trace);
  // Yama lets a child trace only a parent that has allowed it.
  if (trace.error == -EPERM && kernel::ControlProcess(PR_SET_PTRACER, kernel::ProcessId()) == 0) {
    TraceFromChild(trace);
    kernel::ControlProcess(PR_SET_PTRACER, 0);
  }
  if (trace.error != 0) return;
  const Range words = RangeOf(trace.registers);
  for (Address at = words.begin; at < words.end; at += sizeof(Address)) values.Append(Load(at));
}

}  // namespace leakgate::runtime
