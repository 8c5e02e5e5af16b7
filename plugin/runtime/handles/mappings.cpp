#include "runtime/handles/mappings.hpp"

#include <algorithm>

#include "runtime/base/locks.hpp"

namespace leakgate::runtime {
namespace {

// Highest first, because the kernel hands out addresses downward.
ImmortalVector<ProgramMapping> mappings;

ProgramMapping* FirstStartingBelow(Address address) {
  return std::partition_point(mappings.begin(), mappings.end(), [address](const auto& mapping) {
    return mapping.extent.begin >= address;
  });
}

bool Cut(Range range) {
  ProgramMapping* first = FirstStartingBelow(range.end);
  ProgramMapping* last = first;
  while (last != mappings.end() && last->extent.end > range.begin) ++last;
  if (first == last) return false;
  ProgramMapping above = *first;
  above.extent.begin = range.end;
  ProgramMapping below = last[-1];
  below.extent.end = range.begin;
  const std::size_t index = first - mappings.begin();
  mappings.Erase(first, last);
  if (!below.extent.empty()) mappings.Insert(index, below);
  if (!above.extent.empty()) mappings.Insert(index, above);
  return true;
}

}  // namespace

void RecordMapping(const ProgramMapping& mapping) {
  const ScopedLock lock(LockFor(LockName::kMappings));
  Cut(mapping.extent);
  mappings.Insert(FirstStartingBelow(mapping.extent.end) - mappings.begin(), mapping);
}

bool IsInsideProgramMapping(Range range) {
  const ScopedLock lock(LockFor(LockName::kMappings));
  const ProgramMapping* around = FirstStartingBelow(range.begin + 1);
  return around != mappings.end() && around->extent.end >= range.end &&
         around->origin.context != kNoContext;
}

bool IsSwept(Address address) {
  const ScopedLock lock(LockFor(LockName::kMappings));
  const ProgramMapping* around = FirstStartingBelow(address + 1);
  return around == mappings.end() || !around->extent.Contains(address) || around->is_swept;
}

bool ForgetMappings(Range range) {
  const ScopedLock lock(LockFor(LockName::kMappings));
  return Cut(range);
}

std::optional<ProgramMapping> TakeMappingAt(Address address) {
  const ScopedLock lock(LockFor(LockName::kMappings));
  ProgramMapping* found = FirstStartingBelow(address + 1);
  if (found == mappings.end() || found->extent.begin != address) return std::nullopt;
  const ProgramMapping mapping = *found;
  mappings.Erase(found, found + 1);
  return mapping;
}

void CopyMappings(MappedVector<ProgramMapping>& copy) {
  const ScopedLock lock(LockFor(LockName::kMappings));
  for (const ProgramMapping& mapping : mappings) copy.Append(mapping);
}

}  // namespace leakgate::runtime
