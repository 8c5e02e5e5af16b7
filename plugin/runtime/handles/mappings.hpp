#pragma once

// The memory that the program mapped for itself: arenas, fiber stacks and files. glibc's internal
// mmap calls bypass the hook, so its heaps and its cached thread stacks are not listed.

#include <optional>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/origin.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

struct ProgramMapping {
  Range extent;
  Origin origin;
  bool is_swept = true;  // False for a device, and for a file that was mapped read-only.
};

// Replaces whatever was recorded in its extent.
void RecordMapping(const ProgramMapping& mapping);

// Whether one mapping that the program made itself covers all of `range`.
bool IsInsideProgramMapping(Range range);

// False if the record around `address` says so.
bool IsSwept(Address address);

// Removes `range` from the records. True if any of it was recorded.
bool ForgetMappings(Range range);

// Removes and returns the record that starts at `address`.
std::optional<ProgramMapping> TakeMappingAt(Address address);

void CopyMappings(MappedVector<ProgramMapping>& mappings);

}  // namespace leakgate::runtime
