#pragma once

// Writes the stack counts as numbered files in gperftools' text format. It allocates nothing and
// needs little stack, so it works inside malloc and in a signal handler.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/accounting/stack_counts.hpp"

namespace leakgate::runtime {

// Returns 0, or a negative error number.
long WriteProfile(long file, const MappedVector<StackCount>& counts,
                  std::optional<std::uint64_t> footprint);

// Set before stacks are counted.
struct SnapshotPlan {
  const char* prefix = nullptr;  // A file is named PREFIX.PID.NUMBER.heap.
  std::uint64_t every_bytes = 0;
  void (*failed)(int error) = nullptr;
};

inline SnapshotPlan snapshot_plan;

// Call these inside a ScopedRuntime, holding no lock.
bool WriteSnapshot();
void AdvanceToNextSnapshot(std::size_t allocated_bytes);
void CloseSnapshotSeries();  // No snapshot is written after this.

// For a signal handler that has interrupted a hook: the next allocation writes the snapshot.
void PostponeSnapshot();

}  // namespace leakgate::runtime
