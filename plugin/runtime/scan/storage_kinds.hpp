#pragma once

// What a block is used for can be proven only from the names of the frames that allocated it, and
// only the check layer has those. So a scan lists the stacks that its result depends on, the check
// layer settles them, and the scan is repeated. A test that is clean anyway needs no symbols.

#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/scan/container_layouts.hpp"
#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::runtime {

// What the blocks that one stack allocates are proven to be.
struct StorageKind {
  StackId stack = kEmptyStack;
  Container container = Container::kNone;
  // Whether a thread can never be waiting while an element that is not counted holds anything.
  bool has_plain_elements = false;
  std::uint32_t element_size = 0;     // 0 if unknown.
  bool has_no_offsets = false;        // As a string's characters, or most libraries' own blocks.
  bool has_one_entry_tables = false;  // Of a version whose count DescribeOneEntryTable can read.
};

// Records it for all later scans. Call it inside a ScopedRuntime.
void SettleStorageKind(const StorageKind& kind);

// Null if it is not settled. Hold LockName::kScan.
const StorageKind* FindStorageKind(StackId stack);

// Adds the stack to those that have to be settled, unless it is there.
void AskForStorageKind(StackId stack, MappedVector<StackId>& unproven);

}  // namespace leakgate::runtime
