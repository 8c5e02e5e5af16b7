#pragma once

// Time is cut into epochs, one at each opening or closing of a scope. A block records its context:
// the epoch and the thread that allocated it. What an epoch means is the check layer's business.

#include <atomic>
#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"
#include "runtime/process/threads.hpp"

namespace leakgate::runtime {

using Epoch = std::uint32_t;
constexpr Epoch kFirstEpoch = 1;
inline std::atomic<Epoch> current_epoch{kFirstEpoch};

using ContextId = std::uint32_t;
constexpr unsigned kContextIdBits = 24;
// Blocks that belong to no scope, such as leakgate's own. They are never findings.
constexpr ContextId kNoContext = 0;

struct Context {
  Epoch epoch;
  ThreadId thread;
};

ContextId NewContext(Context context);
const Context& GetContext(ContextId id);
// Contexts are numbered in order, so no block of a later epoch has one below this.
ContextId NextContext();

// Notes that this epoch put a block in the block table's region at `region`.
void LogTouchedRegion(Address region, std::atomic<Epoch>& region_epoch);

// Starts the next epoch, and appends the regions in which the last one allocated. A scope then
// finds its remaining blocks in those regions, without walking the whole heap.
Epoch AdvanceEpoch(MappedVector<Address>& touched_regions);

}  // namespace leakgate::runtime
