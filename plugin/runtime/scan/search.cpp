#include "runtime/scan/search.hpp"

#include <algorithm>
#include <optional>

#include "runtime/blocks/settings.hpp"
#include "runtime/core/fault.hpp"
#include "runtime/core/invariant.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/scan/hidden_pointers.hpp"
#include "runtime/scan/kernel_pointers.hpp"
#include "runtime/scan/likely_paths.hpp"
#include "runtime/scan/roots.hpp"
#include "runtime/scan/trace.hpp"
#include "runtime/scan/watched_values.hpp"

namespace leakgate::runtime {
namespace {

using Holder = Marker::Holder;
using Place = SpareStorage::Place;

bool IsInFirstStep(const Root& root) {
  return !root.is_of_stopped_thread() && root.kind != Root::Kind::kMapping;
}

bool AreAllStopped(const Scene& scene) {
  return scene.world != nullptr && scene.world->outcome() == StoppedWorld::Outcome::kStopped;
}

// Spare storage hides no block that is older than the suspects, or than the first scope: losing
// one fails no test, so it is not worth reading debug data to prove a container.
ContextId FirstContextOfInterest(const ScanRequest& request) {
  ContextId first = NextContext();
  for (const Block& suspect : request.suspects) first = std::min(first, suspect.context);
  if (!request.suspects.empty()) return first;
  for (first = kNoContext + 1; first < NextContext() && GetContext(first).epoch == kFirstEpoch;) {
    ++first;
  }
  return first;
}

// The shortcut of likely_paths.hpp. True if it reaches every suspect.
bool FollowLikelyPaths(const Scene& scene, const LikelyPaths& paths, const ScanRequest& request,
                       const MappedVector<Root>& roots) {
  MappedVector<StackId> unproven;
  SpareStorage spare(scene.reader, FirstContextOfInterest(request), unproven);
  Marker marker(block_table, scene.reader, roots, scene.dead, &spare);
  marker.KeepTo(paths);
  for (std::size_t index = 0; index < roots.size(); ++index) {
    if (IsInFirstStep(roots[index])) marker.MarkFromRoot(index);
  }
  if (!marker.FloodFill(request.suspects)) return false;
  TraceSearch("the shortcut", marker, roots, request.suspects);
  LikelyPaths::Learn(marker, request.suspects, LikelyPaths::Trial::kSufficed);
  return true;
}

class FullSearch {
 public:
  FullSearch(const Scene& scene, ScanRequest& request, ScanResult& result)
      : scene_(scene),
        request_(request),
        result_(result),
        roots_(result.roots),
        spare_(scene.reader, FirstContextOfInterest(request), result.unproven_storage),
        // A thread that has not stopped could be changing any container.
        marker_(block_table, scene.reader, roots_, scene.dead,
                AreAllStopped(scene) ? &spare_ : nullptr),
        watched_(request.watched) {}

  // True if every suspect is reached and every watched value is met.
  bool Run(std::optional<LikelyPaths::Trial> trial) {
    if (request_.keeps_links) marker_.PostponeFarPointers();
    const bool is_first_step_enough = TakeFirstStep();
    if (is_first_step_enough && trial) LikelyPaths::Learn(marker_, request_.suspects, *trial);
    const bool is_done = is_first_step_enough || TakeOtherSteps();
    TraceSearch("a full search", marker_, roots_, request_.suspects);
    for (std::size_t index = 0; request_.keeps_links && index < marker_.marked_blocks(); ++index) {
      result_.links.Append(marker_.LinkTo(index));
    }
    if (!is_done) ListUnreached();
    return is_done;
  }

 private:
  bool TakeFirstStep() {
    // When holders are to be named, the globals go first: a stale pointer on a stack often gives a
    // shorter chain than the global that really holds the block.
    const auto is_early = [this](const Root& root) {
      return request_.keeps_links && !request_.whole_heap && root.kind == Root::Kind::kGlobals;
    };
    return (request_.keeps_links && MarkFromRoots(is_early)) ||
           MarkFromRoots([&](const Root& root) { return IsInFirstStep(root) && !is_early(root); });
  }

  bool TakeOtherSteps() {
    if (request_.skips_transient_pointers && AreAllStopped(scene_)) AddTransientPointers();
    if (MarkFromRoots([](const Root& root) { return root.is_of_stopped_thread(); })) return true;
    SortOutUnmarked();
    if (MarkFromNewRoots()) return true;
    if (MarkFromRoots([](const Root& root) { return root.kind == Root::Kind::kMapping; })) {
      return true;
    }
    marker_.AdmitFarPointers();
    if (FloodFill()) return true;
    // Looking harder is wasted if the scan has to be repeated anyway.
    return result_.unproven_storage.empty() && LookHarder();
  }

  template <typename Predicate>
  bool MarkFromRoots(Predicate is_chosen) {
    for (std::size_t index = 0; index < first_roots_; ++index) {
      if (is_chosen(roots_[index])) MarkFromRoot(index);
    }
    return FloodFill();
  }

  bool MarkFromNewRoots() {
    while (marked_roots_ < roots_.size()) MarkFromRoot(marked_roots_++);
    return FloodFill();
  }

  void MarkFromRoot(std::size_t index) {
    marker_.MarkFromRoot(index);
    watched_.LookIn(roots_[index].extent, scene_.reader);
  }

  // True as soon as the search is done.
  bool FloodFill() {
    if (!watched_.all_met() || settings.shortcuts.load() == Shortcuts::kNever)
      marker_.FloodFill({});
    for (; !watched_.all_met() && looked_into_ < marker_.marked_blocks(); ++looked_into_) {
      watched_.LookIn(marker_.ExtentOf(Holder::OfBlock(looked_into_)), scene_.reader);
    }
    // Which blocks a search of the whole heap wants is known only once they are sorted out.
    if (request_.whole_heap && !is_sorted_out_) return marker_.FloodFill({});
    const MappedVector<Block>& wanted = request_.whole_heap ? result_.unreached : request_.suspects;
    return (wanted.empty() || marker_.FloodFill(wanted)) && watched_.all_met();
  }

  // A transient pointer is a word of another thread that is only weak evidence for a suspect:
  // - Any pointer of a running thread. Often a worker has reported its job as done, and is about to
  //   drop the pointer.
  // - A pointer into the middle of a block that the scanning thread allocated. Often it is a stale
  //   pointer whose low bytes a narrower variable has overwritten.
  void AddTransientPointers() {
    const pid_t own_tid = kernel::ThreadId();
    const MappedVector<Block>& suspects = request_.suspects;
    for (const Root& root : roots_) {
      if (!root.is_of_stopped_thread()) continue;
      marker_.ForEachPointer(
          root.extent, Marker::kAnyBlock, [&](Address address, Address value, const Block& block) {
            if (!block_table.IsMarked(block.begin) &&
                std::binary_search(suspects.begin(), suspects.end(), block, ByAddress) &&
                (root.activity == Root::Activity::kRunning ||
                 (value != block.begin &&
                  GetThreadHistory(GetContext(block.context).thread).tid == own_tid))) {
              scene_.dead.AddWord(address, "a transient pointer");
              result_.Raise(Doubt::kTransientPointer);
              result_.awaited_thread = root.tid;
            }
          });
    }
    scene_.dead.Sort();
  }

  // Adds each unmarked block to the roots if IsRootBlock says so, or to `unreached` if it can be a
  // finding.
  void SortOutUnmarked() {
    block_table.ForEach([this](const Block& block) {
      if (block_table.IsMarked(block.begin)) return;
      if (IsRootBlock(block) && IsStorageOfEndedThread(block)) {
        marker_.MarkAsEmpty(block);
      } else if (IsRootBlock(block)) {
        const bool ignored = block.state == BlockState::kRoot;
        roots_.Append(
            {ignored ? Root::Kind::kIgnoredBlock : Root::Kind::kLoaderBlock, ContentsOf(block)});
      } else if (CanBeFinding(block)) {
        result_.unreached.Append(block);
      }
    });
    is_sorted_out_ = true;
  }

  bool LookHarder() {
    MappedVector<Address> values;
    if (scene_.world != nullptr) AddKernelPointers(*scene_.world, values);
    for (const Address value : values) {
      if (Block block; block_table.FindAround(value & kAddressMask, block)) {
        MarkAsHeld(Root::Kind::kKernel, 0, block);
      }
    }
    HiddenPointers hidden(scene_.reader, result_.unreached, result_.unproven_storage);
    const auto look_in = [&](Range holder) {
      for (const auto& found : hidden.FindIn(holder))
        MarkAsHeld(found.kind, found.address, found.block);
    };
    std::size_t roots_read = 0;
    std::size_t blocks_read = 0;
    const auto is_all_read = [&] {
      return roots_read == roots_.size() && blocks_read == marker_.marked_blocks();
    };
    while (!MarkFromNewRoots()) {
      if (is_all_read()) ReleaseStorageInUse();
      if (is_all_read()) return false;
      for (; roots_read < roots_.size(); ++roots_read) {
        if (roots_[roots_read].kind != Root::Kind::kRegisters) look_in(roots_[roots_read].extent);
      }
      for (; blocks_read < marker_.marked_blocks(); ++blocks_read) {
        look_in(marker_.ExtentOf(Holder::OfBlock(blocks_read)));
      }
    }
    return true;
  }

  void MarkAsHeld(Root::Kind kind, Address address, const Block& block) {
    if (CanBeFinding(block) && !block_table.IsMarked(block.begin) &&
        roots_.Append({kind, {address, address}})) {
      marker_.MarkAsHeldBy(block, roots_.size() - 1);
    }
  }

  // Makes roots of the spare storage that something other than its container may be using.
  void ReleaseStorageInUse() {
    const Range targets = spare_.PrepareToRelease();
    if (targets.empty()) return;
    const auto look_in = [&](Range extent, Place place, std::optional<Holder> holder) {
      const bool is_transient = place == Place::kRunningThread && request_.skips_transient_pointers;
      marker_.ForEachPointer(extent, targets, [&](Address address, Address value, const Block& to) {
        if (!spare_.Release({address, extent}, value, to.begin, place, nullptr) ||
            (holder && !marker_.Counts(*holder, address, to))) {
          return;
        }
        if (is_transient) {
          result_.Raise(Doubt::kTransientPointer);
          return;
        }
        TraceUserOfStorage(address, to);
        spare_.Release({address, extent}, value, to.begin, place, &roots_);
      });
    };
    for (std::size_t index = 0, count = roots_.size(); index < count; ++index) {
      const Root root = roots_[index];
      const bool is_running = root.activity == Root::Activity::kRunning;
      const Place of_thread = is_running ? Place::kRunningThread : Place::kBlockedThread;
      look_in(root.extent, root.is_of_stopped_thread() ? of_thread : Place::kReachable,
              Holder::OfRoot(index));
    }
    for (std::size_t index = 0; index < marker_.marked_blocks(); ++index) {
      look_in(marker_.ExtentOf(Holder::OfBlock(index)), Place::kReachable, Holder::OfBlock(index));
    }
    for (const Block& block : result_.unreached) {
      if (!block_table.IsMarked(block.begin)) look_in(ContentsOf(block), Place::kLostBlock, {});
    }
  }

  void ListUnreached() {
    LEAKGATE_INVARIANT(is_sorted_out_);
    MappedVector<Block>& blocks = result_.unreached;
    blocks.EraseIf([](const Block& block) { return block_table.IsMarked(block.begin); });
    LEAKGATE_INVARIANT(std::is_sorted(blocks.begin(), blocks.end(), ByAddress));
    if (!result_.unproven_storage.empty()) result_.Raise(Doubt::kUnprovenStorage);
    for (std::uint32_t from = 0; from < blocks.size(); ++from) {
      const Range contents = ContentsOf(blocks[from]);
      marker_.ForEachPointer(
          contents, Marker::kAnyBlock, [&](Address address, Address value, const Block& target) {
            const Block* found = std::lower_bound(blocks.begin(), blocks.end(), target, ByAddress);
            if (found == blocks.end() || found->begin != target.begin ||
                scene_.dead.Find(address) != nullptr) {
              return;
            }
            result_.edges.Append({from, static_cast<std::uint32_t>(found - blocks.begin()),
                                  static_cast<std::uint32_t>(address - contents.begin),
                                  value == target.begin});
          });
    }
  }

  const Scene& scene_;
  const ScanRequest& request_;
  ScanResult& result_;
  MappedVector<Root>& roots_;
  const std::size_t first_roots_ = roots_.size();  // The search itself adds the others.
  std::size_t marked_roots_ = first_roots_;
  SpareStorage spare_;
  Marker marker_;
  WatchedValues watched_;
  std::size_t looked_into_ = 0;
  bool is_sorted_out_ = false;
};

}  // namespace

void Search(const Scene& scene, ScanRequest& request, ScanResult& result) {
  LEAKGATE_INVARIANT(std::is_sorted(request.suspects.begin(), request.suspects.end(), ByAddress));
  scene.dead.Sort();
  result.status = ScanResult::Status::kAllReached;
  std::optional<LikelyPaths::Trial> trial;
  if (AreAllStopped(scene) && !request.suspects.empty() && !request.whole_heap &&
      !request.keeps_links && request.watched.empty()) {
    trial = LikelyPaths::Trial::kNone;
  }
  if (trial && LikelyPaths::AreWorthTrying(request.suspects)) {
    LikelyPaths paths(request.suspects, scene.reader);
    const auto follow = [&] { return FollowLikelyPaths(scene, paths, request, result.roots); };
    const bool suffice =
        Fault() == nullptr &&
        (follow() || (paths.AddHolders(request.suspects, scene.reader) && follow()));
    if (suffice && settings.shortcuts.load() == Shortcuts::kAlways &&
        !FullSearch(scene, request, result).Run(std::nullopt)) {
      RecordFault("the scan's shortcut has reached a block that a full search has not");
    }
    if (suffice) return;
    trial = LikelyPaths::Trial::kFailed;
  }
  if (!FullSearch(scene, request, result).Run(trial)) {
    result.status = ScanResult::Status::kSomeUnreached;
  }
}

}  // namespace leakgate::runtime
