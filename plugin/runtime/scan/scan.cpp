#include "runtime/scan/scan.hpp"

#include <pthread.h>

#include <algorithm>

#include "runtime/heap/block_table.hpp"
#include "runtime/process/glibc.hpp"
#include "runtime/process/registers.hpp"
#include "runtime/scan/roots.hpp"
#include "runtime/scan/stopped_world.hpp"
#include "runtime/scan/watched_values.hpp"

namespace leakgate::runtime {
namespace {

using Status = ScanResult::Status;

bool IsGone(const Block& suspect) {
  const std::optional<Block> now = block_table.FindAgain(suspect);
  return !now || now->state != BlockState::kLive;
}

class Search {
 public:
  Search(ScanRequest& request, ScanResult& result, const MemoryMap& map, bool changing,
         FaintWords* passed_over)
      : request_(request),
        result_(result),
        reader_(map, changing),
        finder_(block_table, reader_),
        marker_(block_table, finder_, request.keep_reaches ? &result.reaches : nullptr,
                &request.dead_ends),
        watched_(request.watched),
        passed_over_(passed_over) {}

  // Marks from the roots added since the last call. True once every suspect is marked.
  bool MarkFromNewRoots() {
    for (; marked_roots_ < result_.roots.size(); ++marked_roots_) {
      marker_.MarkFrom(result_.roots[marked_roots_], marked_roots_, passed_over_);
      watched_.LookIn(result_.roots[marked_roots_].extent, reader_);
    }
    if (!watched_.all_met()) marker_.Spread({});
    for (; !watched_.all_met() && looked_into_ < marker_.marked().size(); ++looked_into_) {
      watched_.LookIn(marker_.marked()[looked_into_], reader_);
    }
    if (request_.suspects.empty() && !request_.whole_heap) return watched_.all_met();
    return marker_.Spread(request_.suspects) && watched_.all_met();
  }

  [[nodiscard]] bool has_met_watched_values() const { return watched_.all_met(); }

  // Lists the unmarked blocks, and makes roots of those that are roots.
  void SortOutUnmarked() {
    block_table.ForEach([this](const Block& block) {
      if (block_table.IsMarked(block.begin)) return;
      if (IsRootBlock(block) && IsStorageOfEndedThread(block)) {
        marker_.MarkAsEmpty(block);
      } else if (IsRootBlock(block)) {
        const bool ignored = block.state == BlockState::kRoot;
        result_.roots.Append({ignored ? Root::Kind::kIgnoredBlock : Root::Kind::kLoaderBlock,
                              PointerFinder::Contents(block)});
      } else if (CanBeFinding(block)) {
        result_.unreached.Append(block);
      }
    });
  }

  void ListEdges() {
    const MappedVector<Block>& blocks = result_.unreached;
    for (std::uint32_t from = 0; from < blocks.size(); ++from) {
      const Range contents = PointerFinder::Contents(blocks[from]);
      finder_.ForEachPointer(contents, [&](Address, Address, const Block& target) {
        if (block_table.IsMarked(target.begin)) return;
        const Block* found =
            std::partition_point(blocks.begin(), blocks.end(),
                                 [&](const Block& other) { return other.begin < target.begin; });
        if (found != blocks.end() && found->begin == target.begin) {
          result_.edges.Append({from, static_cast<std::uint32_t>(found - blocks.begin())});
        }
      });
    }
  }

 private:
  const ScanRequest& request_;
  ScanResult& result_;
  MemoryReader reader_;
  PointerFinder finder_;
  Marker marker_;
  WatchedValues watched_;
  FaintWords* passed_over_;
  std::uint32_t marked_roots_ = 0;
  std::size_t looked_into_ = 0;
};

bool IsIdle(const ScanRequest& request, pid_t tid) {
  return std::any_of(
      request.idle_threads.begin(), request.idle_threads.end(), [tid](const IdleThread& idle) {
        return idle.tid == tid &&
               (idle.cpu_time == IdleThread::kAlways || idle.cpu_time == TaskCpuTime(tid));
      });
}

bool IsSkipped(const ScanRequest& request, const Root& globals) {
  return std::any_of(request.skipped_modules.begin(), request.skipped_modules.end(),
                     [&globals](Range module) { return module.Contains(globals.extent.begin); });
}

Status ScanWhileStopped(ScanRequest& request, const ThreadRoots& own, const StoppedWorld& world,
                        ScanResult& result) {
  request.suspects.EraseIf(IsGone);
  if (!request.has_questions()) return Status::kAllReached;
  MemoryMap map;
  if (!map.Read()) return Status::kNoProc;
  const bool all_stopped = world.outcome() == StoppedWorld::Outcome::kStopped;
  // Beside a thread that has not stopped, only a scan that reaches everything has an answer.
  FaintWords faint_words(request.suspects, own.tid);
  Search search(request, result, map, !all_stopped,
                request.passes_over_faint_words && all_stopped ? &faint_words : nullptr);

  AddModuleRoots(map, result.roots);
  result.roots.EraseIf([&request](const Root& root) { return IsSkipped(request, root); });
  // A dead slot of a stack often gives a shorter chain than the global that really holds a block.
  const bool names_holders = request.keep_reaches && !request.whole_heap;
  if (names_holders && search.MarkFromNewRoots()) return Status::kAllReached;
  AddThreadRoots(own, map, result.roots);
  world.ForEachThread([&](const ThreadRoots& thread) {
    if (IsIdle(request, thread.tid)) {
      if (thread.descriptor != 0) {
        result.roots.Append(
            {Root::Kind::kThreadLocals, ThreadStorage(thread.descriptor), thread.tid});
      }
      return;
    }
    AddThreadRoots(thread, map, result.roots);
    result.threads_were_running |= thread.was_running;
  });
  AddRecordedRoots(result.roots);
  result.roots.Append(
      {Root::Kind::kGiven,
       {AddressOf(request.given_roots.begin()), AddressOf(request.given_roots.end())}});
  if (search.MarkFromNewRoots()) return Status::kAllReached;

  AddMappingRoots(map, result.roots);
  if (search.MarkFromNewRoots()) return Status::kAllReached;

  search.SortOutUnmarked();
  if (search.MarkFromNewRoots()) return Status::kAllReached;
  result.unreached.EraseIf([](const Block& block) { return block_table.IsMarked(block.begin); });
  if (result.unreached.empty() && search.has_met_watched_values()) return Status::kAllReached;
  if (world.outcome() == StoppedWorld::Outcome::kTimedOut) return Status::kThreadDidNotStop;

  search.ListEdges();
  result.passed_over_faint_word = faint_words.noticed_any();
  return Status::kSomeUnreached;
}

}  // namespace

void Scan(ScanRequest& request, ScanResult& result) {
  const ScopedRuntime runtime;
  const ScopedLock lock(LockFor(LockName::kScan));
  CallerState caller{};
  SaveCallerState(caller);
  UnwindToCallerOf(request.own_frame, caller);
  const ThreadRoots own{static_cast<pid_t>(SystemCall(SYS_gettid)),
                        pthread_self(),
                        caller.stack_pointer,
                        RangeOf(caller.registers),
                        {},
                        false};

  result.threads_were_running = false;
  result.passed_over_faint_word = false;
  result.unreached.Clear();
  result.edges.Clear();
  result.roots.Clear();
  result.reaches.Clear();
  const StoppedWorld world(request.patience);
  result.straggler = world.straggler();
  result.status = world.outcome() == StoppedWorld::Outcome::kCannotListThreads
                      ? Status::kNoProc
                      : ScanWhileStopped(request, own, world, result);
  if (result.status != Status::kSomeUnreached) result.unreached.Clear();
}

}  // namespace leakgate::runtime
