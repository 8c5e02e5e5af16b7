#pragma once

#include <sys/types.h>

#include <cstdint>

#include "runtime/base/clock.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/process/safepoint.hpp"
#include "runtime/process/tasks.hpp"
#include "runtime/process/threads.hpp"

namespace leakgate::runtime {

// Keeps every other thread stopped for its lifetime. A thread inside a hooked blocking call is left
// alone: it has saved its registers, and parks if the call returns. Any other gets the stop signal.
class StoppedWorld {
 public:
  enum class Outcome : std::uint8_t {
    kStopped,
    // Every thread's stack is known, but some thread sleeps with the stop signal blocked, and could
    // wake at any moment.
    kAsleep,
    kTimedOut,
    kCannotListThreads,
  };

  // Call it inside a ScopedRuntime.
  explicit StoppedWorld(Nanoseconds stop_timeout);
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld();

  [[nodiscard]] Outcome outcome() const { return outcome_; }
  // After a time-out, a thread that did not stop.
  [[nodiscard]] pid_t straggler() const { return straggler_; }

  // For a thread that did not stop, the stack pointer is 0 and the registers are unknown.
  template <typename Visit>
  void ForEachThread(Visit visit) const {
    for (const Target& target : targets_) {
      if (target.stage == Stage::kGone) continue;
      ThreadRoots roots = target.roots;
      if (target.record != nullptr) roots.outer_frames = target.record->outer_frames.load();
      visit(roots);
    }
  }

  // Calls visit(tid) for each thread that sleeps with the stop signal blocked.
  template <typename Visit>
  void ForEachSleeper(Visit visit) const {
    for (const Target& target : targets_) {
      if (target.stage == Stage::kAsleep) visit(target.tid);
    }
  }

 private:
  enum class Stage : std::uint8_t { kWaiting, kSignalled, kAsleep, kStopped, kGone };

  struct Target {
    pid_t tid;
    Stage stage;
    const ThreadRecord* record;
    // The thread's user CPU time when it was first seen running inside a blocking call.
    Nanoseconds user_time_in_call;
    TaskActivity activity;
    ThreadRoots roots;
  };

  Outcome Stop(Nanoseconds deadline);
  bool AddTargets();
  Target* FindTarget(pid_t tid);
  void NoteParkedThreads();
  static void Advance(Target& target);
  static bool IsHeldByBlockingCall(Target& target);
  Outcome Progress();

  MappedVector<pid_t> tids_;
  MappedVector<Target> targets_;  // Sorted by tid.
  MappedVector<ThreadRoots> parked_;
  bool requested_ = false;
  pid_t straggler_ = 0;
  Outcome outcome_ = Outcome::kStopped;
};

}  // namespace leakgate::runtime
