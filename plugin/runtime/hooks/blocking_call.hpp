#pragma once

// A signal makes poll, nanosleep and their kin return early, and cuts a long write short, even with
// SA_RESTART. So a thread in such a call is never sent the stop signal. It saves its registers in
// its ThreadRecord, and if the call returns during a scan, it parks before returning to the
// program.

#include "runtime/base/unused_stack.hpp"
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

// Marks the thread as inside a blocking call. The destructor also runs if the thread is cancelled.
class ScopedBlockingCall {
 public:
  [[gnu::always_inline]] explicit ScopedBlockingCall(ThreadRecord& record) : record_(record) {
    SaveCallerState(record.blocked_caller);
    // Set the flag, then check for a stop: either the scan sees the flag, or this thread parks.
    do {
      record.in_blocking_call.store(true);
    } while (Unlikely(stop_requested.load()) && WaitOutScan(record));
  }
  ScopedBlockingCall(const ScopedBlockingCall&) = delete;
  ScopedBlockingCall& operator=(const ScopedBlockingCall&) = delete;

  [[gnu::always_inline]] ~ScopedBlockingCall() {
    if (Unlikely(exiting_thread.load(std::memory_order_relaxed) != 0)) WaitForExit();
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

// The hooked functions take and return only integers and pointers, so Word stands for every type.
// The number of arguments must still be exact: an unused argument register can hold a stale
// pointer, and saving it would hide a leak.
using Word = long;
#define LEAKGATE_WORDS_0(type)
#define LEAKGATE_WORDS_1(type) type word1
#define LEAKGATE_WORDS_2(type) LEAKGATE_WORDS_1(type), type word2
#define LEAKGATE_WORDS_3(type) LEAKGATE_WORDS_2(type), type word3
#define LEAKGATE_WORDS_4(type) LEAKGATE_WORDS_3(type), type word4
#define LEAKGATE_WORDS_5(type) LEAKGATE_WORDS_4(type), type word5
#define LEAKGATE_WORDS_6(type) LEAKGATE_WORDS_5(type), type word6
#define LEAKGATE_WORDS_7(type) LEAKGATE_WORDS_6(type), type word7

// Defines a hook of `count` words that makes a blocking call. Its frame is a root while the thread
// waits, and lies where a worker's last job has run, so the slots that it never writes are cleared.
#define LEAKGATE_BLOCKING_HOOK(symbol, count)                                      \
  [[gnu::noinline]] Word Block_##symbol(LEAKGATE_WORDS_##count(Word));             \
  LEAKGATE_HOOK(symbol, Word, Blocking_##symbol, (LEAKGATE_WORDS_##count(Word))) { \
    ClearNextFrame();                                                              \
    return Block_##symbol(LEAKGATE_WORDS_##count());                               \
  }                                                                                \
  Word Block_##symbol(LEAKGATE_WORDS_##count(Word))

// The whole of such a hook, if it only does call(next, words...). `version` is NextFunction's.
#define LEAKGATE_BLOCKING_THROUGH(call, symbol, count, version) \
  LEAKGATE_NEXT(next_##symbol, symbol, version);                \
  LEAKGATE_BLOCKING_HOOK(symbol, count) { return call(next_##symbol, LEAKGATE_WORDS_##count()); }

}  // namespace leakgate::runtime
