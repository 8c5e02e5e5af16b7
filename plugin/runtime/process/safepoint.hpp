#pragma once

// How threads wait ("park") during a scan. A thread parks itself when it leaves a hook or a
// blocking call, or from the stop signal's handler, but never in the middle of a hook: half-way
// through realloc a block is not in the block table, and whatever it points to would look lost.

#include <sys/types.h>

#include <atomic>

#include "runtime/base/clock.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/process/this_thread.hpp"

namespace leakgate::runtime {

// Where a stopped thread holds its pointers.
struct ThreadRoots {
  pid_t tid = 0;
  Address descriptor = 0;  // Its pthread_t, or 0 if unknown.
  Address stack_pointer = 0;
  Range registers;
  Range vector_registers;
  bool was_running = false;
  Address outer_frames = 0;  // If not 0, the stack from here up is not a root.
};

alignas(64) inline std::atomic<bool> stop_requested{false};

// Called by the threads being stopped. Each function waits for as long as a stop is requested. Park
// and ParkHere return false, without waiting, in a child of the process being stopped.
bool Park(ThreadRoots roots);
bool ParkHere();
void* ParkHereWith(void* result);

// A check after the static destructors takes time, in which a sleeping thread could wake and use
// what has been destroyed. So from this call on, other threads never return from a blocking call.
void HoldWakingThreads();
inline std::atomic<Address> exiting_thread{0};
void WaitForExit();

// Called by the thread that stops the others.
void RequestStop();
void CopyParkedThreads(MappedVector<ThreadRoots>& parked);
void WaitForMoreParkedThan(std::size_t count, Nanoseconds limit);
void ResumeThreads();

[[gnu::always_inline]] inline void EnterRuntime() {
  this_thread.in_runtime = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

// Returns `result`, so that a hook can end in a tail call.
[[gnu::always_inline]] inline void* LeaveRuntimeWith(void* result) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  this_thread.in_runtime = false;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return Unlikely(stop_requested.load(std::memory_order_relaxed)) ? ParkHereWith(result) : result;
}

[[gnu::always_inline]] inline void LeaveRuntime() { LeaveRuntimeWith(nullptr); }

// Marks this thread as inside the runtime: hooks pass its calls straight on, and it does not park
// until the outermost ScopedRuntime ends.
class ScopedRuntime {
 public:
  ScopedRuntime() : nested_(this_thread.in_runtime) { EnterRuntime(); }
  ScopedRuntime(const ScopedRuntime&) = delete;
  ScopedRuntime& operator=(const ScopedRuntime&) = delete;
  ~ScopedRuntime() {
    if (!nested_) LeaveRuntime();
  }

 private:
  bool nested_;
};

}  // namespace leakgate::runtime
