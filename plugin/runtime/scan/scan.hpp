#pragma once

// One search for blocks that nothing points to:
//   1. Stop the other threads.
//   2. Mark from the stacks, the globals and the thread-locals, and finish as soon as every suspect
//      is marked. For a clean test this nearly always happens within a few steps.
//   3. Mark from the program's mappings, and then from the blocks that are roots.
//   4. Look harder: mark from what the kernel holds, and from unaligned pointers.
//   5. If a suspect was marked through a container's spare storage, mark again without that.
//   6. List what is still unmarked, and the pointers among those blocks.

#include <sys/types.h>

#include <cstdint>

#include "runtime/base/clock.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/scan/marker.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

// A thread whose stack and registers are not roots, since they hold only stale pointers. That
// applies while its CPU time still equals `cpu_time`, or always with kAlways.
struct IdleThread {
  static constexpr Nanoseconds kAlways = -1;

  pid_t tid;
  Nanoseconds cpu_time;
};

struct ScanRequest {
  [[nodiscard]] bool has_questions() const {
    return whole_heap || !suspects.empty() || !watched.empty();
  }

  // The blocks to look for, sorted by address. The scan removes those freed in the meantime.
  MappedVector<Block> suspects;
  bool whole_heap = false;  // Treat every block as a suspect.
  // An address in the outermost frame that is leakgate's own. This thread's roots start above it.
  const void* own_frame = nullptr;
  MappedVector<Address> given_roots;  // Pointers held where no scan can see them.
  // Sorted values of handles that are not blocks. The scan removes those that it finds in a root or
  // in a reachable block.
  MappedVector<Address> watched;
  MappedVector<Range> skipped_modules;  // Their globals are not roots.
  MappedVector<IdleThread> idle_threads;
  bool skips_transient_pointers =
      false;  // If so, an unreached block may not be lost. See TransientPointers.
  // Lets blocks older than the suspects count as roots, if that avoids a long scan. See
  // written_pages.hpp.
  bool may_trust_older_blocks = false;
  bool keeps_links = false;
  Nanoseconds stop_timeout = 0;  // For threads to stop.
};

struct Edge {
  std::uint32_t from;
  std::uint32_t to;
  std::uint32_t offset;  // Of the pointer, in `from`.
  bool is_to_start;
};

struct ScanResult {
  enum class Status : std::uint8_t {
    kAllReached,
    kSomeUnreached,
    kThreadDidNotStop,  // And some suspect was not reached without that thread.
    kNoProc,
  };

  Status status = Status::kAllReached;
  pid_t straggler = 0;
  bool threads_were_running = false;
  bool skipped_transient_pointer = false;  // With kSomeUnreached.
  // With kSomeUnreached: the unconfirmed guesses about containers that the result rests on. If
  // there are any, an unreached block may not be lost: call SettleClaim for each, and scan again.
  MappedVector<StorageClaim> claims;
  // With kSomeUnreached: every unreached block that can be a finding, suspect or not, by address.
  MappedVector<Block> unreached;
  MappedVector<Edge> edges;  // Indexes into `unreached`, ordered by `from`.
  MappedVector<Root> roots;
  MappedVector<HolderLink> links;
};

void Scan(ScanRequest& request, ScanResult& result);

}  // namespace leakgate::runtime
