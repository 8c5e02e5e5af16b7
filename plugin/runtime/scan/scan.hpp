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

// A thread whose stack holds only stale pointers, as long as it has used no more time than this.
struct IdleThread {
  static constexpr Nanoseconds kAlways = -1;

  pid_t tid;
  Nanoseconds cpu_time;
};

struct ScanRequest {
  [[nodiscard]] bool has_questions() const {
    return whole_heap || !suspects.empty() || !watched.empty();
  }

  // The blocks in question, by address. Those that have been freed meanwhile are taken out.
  MappedVector<Block> suspects;
  bool whole_heap = false;  // Every block is in question.
  // An address in the outermost frame that is leakgate's own. This thread's roots start above it.
  const void* own_frame = nullptr;
  MappedVector<Address> given_roots;  // Pointers held where no scan can see them.
  // Sorted. A scan takes out those that it meets in a root or in a reachable block.
  MappedVector<Address> watched;
  MappedVector<Range> skipped_modules;  // Their globals are no roots.
  MappedVector<IdleThread> idle_threads;
  bool skips_transient_pointers =
      false;  // Then "unreached" is not yet "lost". See TransientPointers.
  // Lets any block that is older than the suspects hold them, if that spares a long scan.
  bool may_trust_older_blocks = false;
  bool keeps_links = false;
  Nanoseconds stop_timeout = 0;  // For threads to stop.
};

struct Edge {
  std::uint32_t from;
  std::uint32_t to;
};

struct ScanResult {
  enum class Status : std::uint8_t {
    kAllReached,
    kSomeUnreached,
    kThreadDidNotStop,  // And what could be scanned does not reach every suspect.
    kNoProc,
  };

  Status status = Status::kAllReached;
  pid_t straggler = 0;
  bool threads_were_running = false;
  bool skipped_transient_pointer = false;  // With kSomeUnreached.
  // With kSomeUnreached. If there are any, "unreached" is not yet "lost": settle them and scan
  // again.
  MappedVector<StorageClaim> claims;
  // With kSomeUnreached: every unreached block that can be a finding, suspect or not, by address.
  MappedVector<Block> unreached;
  MappedVector<Edge> edges;  // Indexes into `unreached`, ordered by `from`.
  MappedVector<Root> roots;
  MappedVector<HolderLink> links;
};

void Scan(ScanRequest& request, ScanResult& result);

}  // namespace leakgate::runtime
