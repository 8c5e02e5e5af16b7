#pragma once

#include <cstdint>
#include <optional>

namespace leakgate::runtime {

// Looks up the next allocator's statistics functions. Unlike ReadFootprint, it is not safe in a
// hook.
void FindFootprintSource();

// The bytes that the allocator holds from the system, if it reports them. Call it inside a
// ScopedRuntime, holding no lock.
std::optional<std::uint64_t> ReadFootprint();

}  // namespace leakgate::runtime
