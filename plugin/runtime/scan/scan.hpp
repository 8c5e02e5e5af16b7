#pragma once

// A scan stops the other threads, lists the roots and the dead ranges, and searches (search.hpp)
// for blocks that nothing points to.

#include <sys/types.h>

#include <algorithm>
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
  // Passes over the words of other threads that are probably about to disappear.
  bool skips_transient_pointers = false;
  bool keeps_links = false;
  Nanoseconds stop_timeout = 0;  // For threads to stop.
};

struct Edge {
  std::uint32_t from;
  std::uint32_t to;
  std::uint32_t offset;  // Of the pointer, in `from`.
  bool is_to_start;
};

// Why an unreached block may not be lost after all, from the weakest reason to the strongest.
enum class Doubt : std::uint8_t {
  kNone,
  kBusyThreads,       // One may have hidden a pointer for a moment, say by sending it down a pipe.
  kGivenRoots,        // A thread may have moved one since they were listed. Raised by the caller.
  kTransientPointer,  // One was passed over.
  kUnprovenStorage,   // Call SettleStorageKind for each stack in ScanResult::unproven_storage.
  kThreadDidNotStop,
};

struct ScanResult {
  enum class Status : std::uint8_t { kAllReached, kSomeUnreached, kNoProc };

  void Raise(Doubt more) { doubt = std::max(doubt, more); }
  void Clear() {
    status = Status::kAllReached;
    doubt = Doubt::kNone;
    awaited_thread = 0;
    unproven_storage.Clear();
    unreached.Clear();
    edges.Clear();
    roots.Clear();
    links.Clear();
  }

  Status status = Status::kAllReached;
  Doubt doubt = Doubt::kNone;  // Only with kSomeUnreached.
  pid_t awaited_thread = 0;    // It did not stop, or it has the transient pointer.
  MappedVector<StackId> unproven_storage;
  // With kSomeUnreached: every unreached block that can be a finding, suspect or not, by address.
  MappedVector<Block> unreached;
  MappedVector<Edge> edges;  // Indexes into `unreached`, ordered by `from`.
  MappedVector<Root> roots;
  MappedVector<HolderLink> links;
};

void Scan(ScanRequest& request, ScanResult& result);

}  // namespace leakgate::runtime
