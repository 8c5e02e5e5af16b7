#pragma once

// When the next sweep is due: once the freed memory that waits for it has reached a budget.

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace leakgate::runtime {

// A thread adds to the shared count in steps of this size.
constexpr std::size_t kFreedBytesAtOnce = 32 << 10;
constexpr std::size_t kLeastSweepBudget = 8 << 20;

alignas(64) inline std::atomic<std::size_t> freed_bytes{0};  // Since the last sweep.
inline std::atomic<std::size_t> sweep_budget{kLeastSweepBudget};

// For leakgate's own tests. Unless it is 0, it replaces the budget.
inline std::size_t forced_sweep_budget = 0;
inline void ForceSweepBudget(std::size_t bytes) { forced_sweep_budget = bytes; }

inline bool IsSweepDue() {
  return freed_bytes.load(std::memory_order_relaxed) >=
         (forced_sweep_budget != 0 ? forced_sweep_budget
                                   : sweep_budget.load(std::memory_order_relaxed));
}

inline void HastenSweep(std::size_t bytes) { freed_bytes.fetch_add(bytes); }
// Hold LockName::kHeap.
inline void PostponeSweep(std::size_t bytes) {
  freed_bytes.fetch_sub(std::min(bytes, freed_bytes.load()));
}

// Why a freed address was reused although a stale pointer to it may remain, or null. It is reported
// at the end of the run, since a leak could have been missed.
inline std::atomic<const char*> early_reuse{nullptr};
inline void NoteEarlyReuse(const char* cause) { early_reuse.store(cause); }

}  // namespace leakgate::runtime
