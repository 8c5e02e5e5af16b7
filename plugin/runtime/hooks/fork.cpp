#include "runtime/hooks/fork.hpp"

#include <pthread.h>

#include "runtime/base/clock.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/hooks/blocking_call.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/safepoint.hpp"
#include "runtime/process/threads.hpp"

namespace leakgate::runtime {
namespace {

LEAKGATE_NEXT(next_register, __register_atfork);

// Counts forks from a signal handler that interrupted a hook. Those take no locks, since the thread
// may already hold any of ours.
__thread unsigned nested_forks __attribute__((tls_model("initial-exec")));

void BeforeFork() {
  if (this_thread.in_runtime) {
    ++nested_forks;
    return;
  }
  // fork takes this lock after the handlers. Take it before ours, because the thread that holds it
  // can be waiting for a thread that allocates.
  LockStreamList();
  // Wait for a running scan outside the runtime, so that the scan can stop this thread.
  for (EnterRuntime(); !LockFor(LockName::kScan).TryAcquire(); EnterRuntime()) {
    LeaveRuntime();
    Sleep(kMillisecond / 10);
  }
  for (Lock& lock : all_locks) {
    if (&lock != &LockFor(LockName::kScan)) lock.Acquire();
  }
}

// In the child: another thread may have been changing its allocator state at the fork, and its
// record will be reused for a new thread.
void AbandonOtherThreadsAllocators() {
  ForEachThreadRecord([](const ThreadRecord& record) {
    if (&record != this_thread.record && record.heap != nullptr) record.heap->allocator = {};
  });
}

void AfterFork(bool in_child) {
  if (nested_forks != 0) {
    --nested_forks;
    return;
  }
  for (Lock& lock : all_locks) lock.Release();
  if (in_child) {
    ResetStreamListLock();
    AbandonOtherThreadsAllocators();
    KeepOnlyThisThread();
  } else {
    UnlockStreamList();
  }
  LeaveRuntime();
}

}  // namespace

// Makes sure that our fork handlers are registered first. Prepare handlers run last to first, so an
// earlier one would run while we hold every lock, and hang if it waits for a thread.
LEAKGATE_HOOK(__register_atfork, int, RegisterForkHandlers, (LEAKGATE_WORDS_4(Word))) {
  WakeUpFor(AddressOf(__builtin_return_address(0)));
  return next_register.Call<int>(LEAKGATE_WORDS_4());
}

void HandleForks() {
  pthread_atfork(
      BeforeFork, [] { AfterFork(false); }, [] { AfterFork(true); });
}

}  // namespace leakgate::runtime
