#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace leakgate::runtime {

// Says when the next sweep is due: once what waits for it has reached a budget. Memory waits while
// a freed block keeps its pages, and addresses wait even when the pages have gone.
class SweepTrigger {
 public:
  // A thread adds to the shared count in steps of this size.
  static constexpr std::size_t kBytesAtOnce = 32 << 10;
  // So many bytes of addresses count as one byte of memory.
  static constexpr std::size_t kAddressesForAByte = 32;

  [[nodiscard]] bool IsDue() const {
    return memory_.load(std::memory_order_relaxed) +
               addresses_.load(std::memory_order_relaxed) / kAddressesForAByte >=
           budget_.load(std::memory_order_relaxed);
  }

  void CountMemory(std::size_t bytes) { memory_.fetch_add(bytes, std::memory_order_relaxed); }
  void CountAddresses(std::size_t bytes) {
    (is_forced_ ? memory_ : addresses_).fetch_add(bytes, std::memory_order_relaxed);
  }
  void Demand() { CountAddresses(budget_.load() * kAddressesForAByte); }

  // Hold LockName::kHeap for these three.
  void DiscountMemory(std::size_t bytes) { memory_.fetch_sub(std::min(bytes, memory_.load())); }
  void BeginSweep() {
    swept_memory_ = memory_.exchange(0);
    addresses_.store(0);
  }
  // `work` is roughly the bytes that the sweep read. Scaling with it keeps both the time spent in
  // sweeps and the memory that awaits one proportional to the program's size.
  void EndSweep(std::size_t work) {
    work_ = work;
    if (!is_forced_) budget_.store(std::clamp(4 * work, kLeastBudget, kAmpleBudget) + work / 3);
  }

  [[nodiscard]] bool MayFreeMemory() const {
    return memory_.load() + spare_bytes() > 2 * kLeastBudget;
  }
  [[nodiscard]] std::size_t work() const { return work_; }
  // The free memory that is worth keeping until the next sweep, to judge by the last one.
  [[nodiscard]] std::size_t spare_bytes() const {
    return std::min(budget_.load(), std::max(swept_memory_, kLeastBudget));
  }

  // For leakgate's own tests. Unless `bytes` is 0, a sweep is due after so many are freed.
  void Force(std::size_t bytes) {
    is_forced_ = bytes != 0;
    if (is_forced_) budget_.store(bytes);
  }

 private:
  static constexpr std::size_t kLeastBudget = 8 << 20;
  static constexpr std::size_t kAmpleBudget = 20 << 20;

  alignas(64) std::atomic<std::size_t> memory_{0};
  std::atomic<std::size_t> addresses_{0};
  std::atomic<std::size_t> budget_{kLeastBudget};
  std::size_t work_ = 0;
  std::size_t swept_memory_ = 0;
  bool is_forced_ = false;
};

inline SweepTrigger sweep_trigger;

// Why a freed address was reused although a stale pointer to it may remain, or null. It is reported
// at the end of the run, since a leak could have been missed.
inline std::atomic<const char*> early_reuse{nullptr};
inline void NoteEarlyReuse(const char* cause) { early_reuse.store(cause); }

}  // namespace leakgate::runtime
