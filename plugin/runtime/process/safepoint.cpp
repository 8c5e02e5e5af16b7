#include "runtime/process/safepoint.hpp"

#include <pthread.h>

#include "runtime/base/locks.hpp"
#include "runtime/platform/caller_state.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

ImmortalVector<ThreadRoots> parked_threads;
std::atomic<long> stopping_process{0};
FutexWord parked_count{0};
FutexWord finished_stops{0};
std::atomic<bool> is_waking{false};

void WaitOutOneStop(const ThreadRoots& roots) {
  std::uint32_t finished = 0;
  {
    const ScopedLock lock(LockFor(LockName::kSafepoint));
    if (!stop_requested.load()) return;
    parked_threads.Append(roots);
    parked_count.fetch_add(1);
    finished = finished_stops.load();
  }
  FutexWake(parked_count);
  while (finished_stops.load() == finished) FutexWait(finished_stops, finished);
  // The kernel can deliver a futex's wake-up after its thread has gone on to another call, and
  // sigtimedwait would then fail with EINTR.
  while (is_waking.load()) Sleep(kMillisecond / 20);
}

}  // namespace

bool Park(ThreadRoots roots) {
  // The child of a vfork or a raw fork sees the request, but nobody would resume it.
  if (kernel::ProcessId() != stopping_process.load()) return false;
  roots.tid = kernel::ThreadId();
  roots.descriptor = pthread_self();
  // The handler does not park a thread while `in_runtime` is set, so the signal of a following stop
  // can be lost. Hence the loop, which checks for a request again after clearing the flag.
  while (stop_requested.load()) {
    EnterRuntime();
    WaitOutOneStop(roots);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    this_thread.in_runtime = false;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  return true;
}

[[gnu::noinline]] bool ParkHere() {
  CallerState state{};
  SaveCallerState(state);
  ThreadRoots roots;
  roots.stack_pointer = state.stack_pointer;
  roots.registers = RangeOf(state.registers);
  roots.was_running = true;
  return Park(roots);
}

void* ParkHereWith(void* result) {
  ParkHere();
  return result;
}

void HoldWakingThreads() {
  stopping_process.store(kernel::ProcessId());
  exiting_thread.store(pthread_self());
}

void WaitForExit() {
  if (exiting_thread.load() == pthread_self() || kernel::ProcessId() != stopping_process.load())
    return;
  for (FutexWord never{0};;) FutexWait(never, 0);
}

void RequestStop() {
  stopping_process.store(kernel::ProcessId());
  stop_requested.store(true);
}

void CopyParkedThreads(MappedVector<ThreadRoots>& parked) {
  const ScopedLock lock(LockFor(LockName::kSafepoint));
  parked.Clear();
  for (const ThreadRoots& roots : parked_threads) parked.Append(roots);
}

void WaitForMoreParkedThan(std::size_t count, Nanoseconds limit) {
  const timespec time = ToTimespec(limit);
  FutexWait(parked_count, static_cast<std::uint32_t>(count), &time);
}

void ResumeThreads() {
  {
    const ScopedLock lock(LockFor(LockName::kSafepoint));
    stop_requested.store(false);
    parked_threads.Clear();
    parked_count.store(0);
    is_waking.store(true);
    finished_stops.fetch_add(1);
  }
  FutexWake(finished_stops);
  is_waking.store(false);
}

}  // namespace leakgate::runtime
