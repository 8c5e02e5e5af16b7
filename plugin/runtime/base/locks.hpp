#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/base/futex.hpp"

namespace leakgate::runtime {

// Every lock of the runtime, in the order in which they may be taken. They are in one array so that
// the fork handler can take them all.
enum class LockName : std::uint8_t {
  kScan,  // Held throughout a scan, a sweep or a fork, so that no two overlap.
  kHeap,  // The small heap's chunks, and the quarantine.
  kSnapshot,
  kStackDepot,
  kRules,
  kModules,
  kThreads,
  kHistory,
  kEpochs,
  kBlockTable,
  kMappings,
  kDescriptors,
  kDeclaredRoots,
  kSafepoint,
  kCount,
};

inline std::array<Lock, static_cast<std::size_t>(LockName::kCount)> all_locks;

inline Lock& LockFor(LockName name) { return all_locks[static_cast<std::size_t>(name)]; }

}  // namespace leakgate::runtime
