#pragma once

#include <atomic>
#include <climits>
#include <cstdint>
#include <ctime>

#include "runtime/platform/c_library.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {

using FutexWord = std::atomic<std::uint32_t>;

// Sleeps while `word` holds `value`. It can return early.
inline void FutexWait(FutexWord& word, std::uint32_t value, const timespec* limit = nullptr) {
  kernel::Wait(&word, value, limit);
}

inline void FutexWake(FutexWord& word, int threads = INT_MAX) { kernel::Wake(&word, threads); }

// A mutex. Take one only inside a ScopedRuntime, so that no thread is stopped while holding it.
// Like glibc's malloc, it skips the costly atomic exchanges until a second thread has started.
class Lock {
 public:
  bool TryAcquire() {
    if (IsSingleThreaded() && state_.load(std::memory_order_relaxed) == kFree) {
      state_.store(kHeld, std::memory_order_relaxed);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      return true;
    }
    std::uint32_t expected = kFree;
    return state_.compare_exchange_strong(expected, kHeld, std::memory_order_acquire);
  }

  void Acquire() {
    if (TryAcquire()) return;
    while (state_.exchange(kContended, std::memory_order_acquire) != kFree) {
      FutexWait(state_, kContended);
    }
  }

  void Release() {
    if (IsSingleThreaded()) {
      state_.store(kFree, std::memory_order_release);
    } else if (state_.exchange(kFree, std::memory_order_release) == kContended) {
      FutexWake(state_, 1);
    }
  }

 private:
  static constexpr std::uint32_t kFree = 0;
  static constexpr std::uint32_t kHeld = 1;
  static constexpr std::uint32_t kContended = 2;
  FutexWord state_{kFree};
};

class ScopedLock {
 public:
  explicit ScopedLock(Lock& lock) : lock_(lock) { lock_.Acquire(); }
  ScopedLock(const ScopedLock&) = delete;
  ScopedLock& operator=(const ScopedLock&) = delete;
  ~ScopedLock() { lock_.Release(); }

 private:
  Lock& lock_;
};

}  // namespace leakgate::runtime
