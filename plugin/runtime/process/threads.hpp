#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/base/locks.hpp"
#include "runtime/core/address.hpp"
#include "runtime/core/branch.hpp"
#include "runtime/platform/caller_state.hpp"
#include "runtime/process/tasks.hpp"
#include "runtime/process/this_thread.hpp"

namespace leakgate::runtime {

// Threads are numbered from 1 in the order in which we meet them.
using ThreadId = std::uint32_t;

// What stays known about a thread after it has gone.
struct ThreadHistory {
  pid_t tid;
  std::uint32_t start_stack;    // Of the call to pthread_create, if we saw it.
  std::uint32_t start_context;  // Of the same call.
  TaskName last_name;           // Set when it ends.
};

// The program's argument for a thread: either it is known, or it is among the candidates.
struct HiddenArgument {
  Address known;
  std::array<Address, 63> candidates;
};

// A thread that runs, or that has yet to be joined. Records are reused, and never unmapped.
struct alignas(64) ThreadRecord {
  enum class Stage : std::uint8_t { kUnused, kStarting, kRunning, kEnding };

  ThreadHeapState* heap;  // Stays with the record when it is reused.
  std::atomic<bool> in_blocking_call;
  CallerState blocked_caller;  // Valid while in_blocking_call.
  // While the thread's start routine runs, the frames from this address up are those that called
  // it. They are not roots.
  std::atomic<Address> outer_frames;
  std::size_t stack_room;      // The stack bytes available for frames. Set by the creating thread.
  Address signal_stack;        // The program's own.
  Address spare_signal_stack;  // See signal_stacks.hpp. Stays with the record when it is reused.

  // The rest is guarded by LockName::kThreads.
  Stage stage;
  bool joinable;
  ThreadId id;
  pid_t tid;
  Address descriptor;
  void* (*routine)(void*);
  void* argument;                  // A root until the thread ends.
  void* result;                    // A root until the thread is joined.
  HiddenArgument hidden_argument;  // If a sanitizer has put its own in `argument`.
  ThreadRecord* next;
};

void PrepareThreadRecords();

// Call these inside a ScopedRuntime. A record is null when memory has run out.
ThreadRecord* AdoptThisThread();
ThreadRecord* RecordNewThread(void* (*routine)(void*), void* argument, bool joinable,
                              const ThreadHistory& history);
void FinishCreatingThread(ThreadRecord& record, ThreadId id, const pthread_t* created);
void StartThisThread(ThreadRecord& record);
void HoldThreadResult(void* result);
ThreadId JoinableThread(pthread_t thread);
void ForgetJoinable(ThreadId id);
void KeepOnlyThisThread();  // In the child of a fork.

[[gnu::always_inline]] inline ThreadRecord* ThisThreadRecord() {
  return Likely(this_thread.record != nullptr) ? this_thread.record : AdoptThisThread();
}

const ThreadHistory& GetThreadHistory(ThreadId id);

ThreadRecord* FirstThreadRecord();

template <typename Visit>
void ForEachThreadRecord(Visit visit) {
  const ScopedLock lock(LockFor(LockName::kThreads));
  for (ThreadRecord* record = FirstThreadRecord(); record != nullptr; record = record->next) {
    if (record->stage != ThreadRecord::Stage::kUnused) visit(*record);
  }
}

}  // namespace leakgate::runtime
