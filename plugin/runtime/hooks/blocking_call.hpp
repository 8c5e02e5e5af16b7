#pragma once

// A signal makes poll, nanosleep and their kin return early, and cuts a long write short, even with
// SA_RESTART. So a thread in such a call is never signalled. It leaves its registers where a scan
// finds them, and if the call returns during the scan, it waits before going back to the program.

#include "runtime/hooks/hook.hpp"
#include "runtime/platform/caller_state.hpp"
#include "runtime/process/threads.hpp"

namespace leakgate::runtime {

// Null if the call should only be passed on.
[[gnu::always_inline]] inline ThreadRecord* RecordForBlockingCall() {
  if (!ShouldTrack()) return nullptr;
  if (Likely(this_thread.record != nullptr)) return this_thread.record;
  const ScopedRuntime runtime;
  return AdoptThisThread();
}

// An object, because the call can end in the thread's cancellation.
class ScopedBlockingCall {
 public:
  [[gnu::always_inline]] explicit ScopedBlockingCall(ThreadRecord& record) : record_(record) {
    SaveCallerState(record.blocked_caller);
    // Either the scan sees the flag, or this thread sees the scan.
    do {
      record.in_blocking_call.store(true);
    } while (Unlikely(stop_requested.load()) && WaitOutScan(record));
  }
  ScopedBlockingCall(const ScopedBlockingCall&) = delete;
  ScopedBlockingCall& operator=(const ScopedBlockingCall&) = delete;

  [[gnu::always_inline]] ~ScopedBlockingCall() {
    record_.in_blocking_call.store(false);
    if (Unlikely(stop_requested.load())) ParkHere();
  }

 private:
  static bool WaitOutScan(ThreadRecord& record) {
    record.in_blocking_call.store(false);
    return ParkHere();
  }

  ThreadRecord& record_;
};

template <typename Result, typename... Arguments>
[[gnu::always_inline]] inline Result CallBlocking(const NextFunction& next,
                                                  Arguments... arguments) {
  ThreadRecord* record = RecordForBlockingCall();
  if (record == nullptr) return next.Call<Result>(arguments...);
  const ScopedBlockingCall call(*record);
  return next.Call<Result>(arguments...);
}

// The functions in question take and give only integers and pointers, so a word stands for each.
// Their number still matters: a register that is no argument holds a dead pointer, and saving it
// would hide a leak.
using Word = long;
#define LEAKGATE_WORDS_1(type) type word1
#define LEAKGATE_WORDS_2(type) LEAKGATE_WORDS_1(type), type word2
#define LEAKGATE_WORDS_3(type) LEAKGATE_WORDS_2(type), type word3
#define LEAKGATE_WORDS_4(type) LEAKGATE_WORDS_3(type), type word4
#define LEAKGATE_WORDS_5(type) LEAKGATE_WORDS_4(type), type word5
#define LEAKGATE_WORDS_6(type) LEAKGATE_WORDS_5(type), type word6
#define LEAKGATE_WORDS_7(type) LEAKGATE_WORDS_6(type), type word7

}  // namespace leakgate::runtime
