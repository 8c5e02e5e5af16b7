#include "runtime/process/threads.hpp"

#include <sys/prctl.h>

#include <utility>

#include "runtime/base/id_table.hpp"
#include "runtime/core/fault.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/safepoint.hpp"

namespace leakgate::runtime {
namespace {

using Stage = ThreadRecord::Stage;

IdTable<ThreadHistory, 26> histories;
IdTable<ThreadRecord, 22> records;
ThreadRecord* first_record = nullptr;
pthread_key_t ending_key;

// The destructor of `ending_key`. Other keys' destructors can allocate after it, so the record is
// not reused until the kernel's task is gone.
void NoteThreadEnding(void* argument) {
  const ScopedRuntime runtime;
  const ScopedLock lock(LockFor(LockName::kThreads));
  auto& record = *static_cast<ThreadRecord*>(argument);
  record.stage = Stage::kEnding;
  record.argument = nullptr;
  record.hidden_argument = {};
  kernel::ControlProcess(PR_GET_NAME, histories[record.id].last_name.data());
}

bool IsReusable(const ThreadRecord& record) {
  return record.stage == Stage::kUnused ||
         (record.stage == Stage::kEnding && !record.joinable && !TaskExists(record.tid));
}

ThreadRecord* TakeRecord(const ThreadHistory& history) {
  ThreadRecord* record = first_record;
  while (record != nullptr && !IsReusable(*record)) record = record->next;
  if (record == nullptr) {
    const std::uint32_t slot = records.Add();
    if (slot == 0) return nullptr;
    record = &records[slot];
    record->next = std::exchange(first_record, record);
  }
  const ThreadId id = histories.Add();
  if (id == 0) {
    RecordFault("the program has started more threads than leakgate can number");
    return nullptr;
  }
  histories[id] = history;
  record->in_blocking_call.store(false);
  record->stage = Stage::kStarting;
  record->joinable = false;
  record->id = id;
  record->tid = 0;
  record->descriptor = 0;
  record->outer_frames.store(0);
  record->signal_stack = 0;
  record->argument = nullptr;
  record->hidden_argument = {};
  record->result = nullptr;
  return record;
}

void BindToThisThread(ThreadRecord& record) {
  const pid_t tid = kernel::ThreadId();
  for (ThreadRecord* other = first_record; other != nullptr; other = other->next) {
    // Disown older records: the kernel reuses tids, and glibc reuses the descriptors of threads
    // that can no longer be joined.
    if (other == &record) continue;
    if (other->tid == tid) other->tid = 0;
    if (other->descriptor == pthread_self()) other->joinable = false;
  }
  record.stage = Stage::kRunning;
  record.tid = tid;
  record.descriptor = pthread_self();
  histories[record.id].tid = tid;
  this_thread.record = &record;
  this_thread.heap = nullptr;
}

}  // namespace

void PrepareThreadRecords() { pthread_key_create(&ending_key, NoteThreadEnding); }

[[gnu::noinline]] ThreadRecord* AdoptThisThread() {
  {
    const ScopedLock lock(LockFor(LockName::kThreads));
    ThreadRecord* record = TakeRecord({});
    if (record == nullptr) return nullptr;
    BindToThisThread(*record);
  }
  pthread_setspecific(ending_key, this_thread.record);
  return this_thread.record;
}

ThreadRecord* RecordNewThread(void* (*routine)(void*), void* argument, bool joinable,
                              const ThreadHistory& history) {
  const ScopedLock lock(LockFor(LockName::kThreads));
  ThreadRecord* record = TakeRecord(history);
  if (record == nullptr) return nullptr;
  record->routine = routine;
  record->argument = argument;
  record->joinable = joinable;
  return record;
}

void FinishCreatingThread(ThreadRecord& record, ThreadId id, const pthread_t* created) {
  const ScopedLock lock(LockFor(LockName::kThreads));
  // The new thread may already be running. Then it has filled in its own record, and may have freed
  // `created`.
  if (record.id != id || record.stage != Stage::kStarting) return;
  if (created == nullptr) {
    record.stage = Stage::kUnused;
  } else {
    record.descriptor = *created;
  }
}

void StartThisThread(ThreadRecord& record) {
  {
    const ScopedLock lock(LockFor(LockName::kThreads));
    // A signal handler may have run a hook before this point, which gave the thread a second
    // record.
    if (this_thread.record != nullptr) this_thread.record->stage = Stage::kUnused;
    BindToThisThread(record);
  }
  pthread_setspecific(ending_key, &record);
}

void HoldThreadResult(void* result) {
  const ScopedLock lock(LockFor(LockName::kThreads));
  if (this_thread.record != nullptr) this_thread.record->result = result;
}

ThreadId JoinableThread(pthread_t thread) {
  ThreadId id = 0;
  ForEachThreadRecord([&](const ThreadRecord& record) {
    if (record.joinable && record.descriptor == thread) id = std::max(id, record.id);
  });
  return id;
}

void ForgetJoinable(ThreadId id) {
  ForEachThreadRecord([id](ThreadRecord& record) {
    if (record.id == id) record.joinable = false;
  });
}

void KeepOnlyThisThread() {
  ForEachThreadRecord([](ThreadRecord& record) {
    if (&record == this_thread.record) {
      BindToThisThread(record);
    } else {
      record.stage = Stage::kUnused;
    }
  });
}

const ThreadHistory& GetThreadHistory(ThreadId id) { return histories[id]; }

ThreadRecord* FirstThreadRecord() { return first_record; }

}  // namespace leakgate::runtime
