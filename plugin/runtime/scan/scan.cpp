#include "runtime/scan/scan.hpp"

#include <pthread.h>

#include <algorithm>

#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/process/proc_access.hpp"
#include "runtime/scan/kernel_pointers.hpp"
#include "runtime/scan/roots.hpp"
#include "runtime/scan/unaligned_pointers.hpp"
#include "runtime/scan/watched_values.hpp"
#include "runtime/scan/written_pages.hpp"
#include "runtime/stop_the_world/stopped_world.hpp"
#include "runtime/unwind/caller_frames.hpp"

namespace leakgate::runtime {
namespace {

using Status = ScanResult::Status;

bool IsGone(const Block& suspect) {
  const std::optional<Block> now = block_table.FindAgain(suspect);
  return !now || now->state != BlockState::kLive;
}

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

// The inputs that all the marking passes of one scan share.
struct Scene {
  ScanRequest& request;
  const ThreadRoots& own;
  const StoppedWorld& world;
  MemoryReader& reader;
  TransientPointers* passed_over = nullptr;
  SpareStorage* spare = nullptr;
  ContextId first_context = kNoContext + 1;  // No suspect has an earlier one.
  // If not null, the pages of the small heap written since the suspects were allocated. Older
  // blocks on other pages cannot point to a suspect.
  const MappedVector<Range>* written_pages = nullptr;
};

// One marking pass over the roots and the blocks that they reach.
class Search {
 public:
  Search(const Scene& scene, ScanResult& result)
      : scene_(scene),
        request_(scene.request),
        result_(result),
        finder_(block_table, scene.reader),
        marker_(block_table, finder_, request_.keeps_links ? &result.links : nullptr),
        watched_(scene.request.watched) {
    result.unreached.Clear();
    result.edges.Clear();
    result.roots.Clear();
    result.links.Clear();
    if (scene.spare != nullptr) {
      marker_.WatchBlocksFrom(scene.first_context, *scene.spare, scene.written_pages != nullptr);
    }
  }

  Status Run() {
    constexpr std::size_t kBlocksAhead = 4096;
    if (MarkFromAllRoots()) {
      if (scene_.spare != nullptr && scene_.spare->MayLackContainers())
        marker_.LookAhead(kBlocksAhead);
      return Status::kAllReached;
    }
    result_.unreached.EraseIf([](const Block& block) { return block_table.IsMarked(block.begin); });
    if (result_.unreached.empty() && watched_.all_met()) return Status::kAllReached;
    if (scene_.world.outcome() == StoppedWorld::Outcome::kTimedOut)
      return Status::kThreadDidNotStop;
    ListEdges();
    return Status::kSomeUnreached;
  }

  [[nodiscard]] std::size_t marked_blocks() const { return marker_.marked().size(); }

 private:
  // True as soon as every suspect is marked.
  bool MarkFromAllRoots() {
    const MemoryMap& map = scene_.reader.map();
    MappedVector<Root>& roots = result_.roots;
    AddModuleRoots(map, roots);
    roots.EraseIf([this](const Root& root) { return IsSkipped(request_, root); });
    // When holders are to be named, mark from the globals first: a stale pointer on a stack often
    // gives a shorter chain than the global that really holds the block.
    const bool names_holders = request_.keeps_links && !request_.whole_heap;
    if (names_holders && MarkFromNewRoots()) return true;
    AddRootsOfThreads();
    AddRecordedRoots(roots);
    roots.Append(
        {Root::Kind::kGiven,
         {AddressOf(request_.given_roots.begin()), AddressOf(request_.given_roots.end())}});
    if (scene_.written_pages != nullptr) AddWrittenSmallBlocks();
    if (MarkFromNewRoots()) return true;

    AddMappingRoots(map, roots);
    if (MarkFromNewRoots()) return true;

    marker_.AdmitFarPointers();
    if (MarkFromNewRoots()) return true;

    scene_.written_pages != nullptr ? AddOtherOlderBlocks() : SortOutUnmarked();
    if (MarkFromNewRoots()) return true;

    // Last come the holders that are rare and costly to look for: the kernel and unaligned
    // pointers.
    if (UnreachedExtent().empty()) return false;
    MappedVector<Address> values;
    AddKernelPointers(scene_.world, values);
    for (const Address value : values)
      MarkFromPointer(Root::Kind::kKernel, 0, value & kAddressMask);
    return MarkFromNewRoots() || MarkFromUnalignedPointers();
  }

  [[nodiscard]] Range UnreachedExtent() const {
    Range extent{kAddressMask, 0};
    for (const Block& block : result_.unreached) {
      if (block_table.IsMarked(block.begin)) continue;
      extent = {std::min(extent.begin, block.begin),
                std::max(extent.end, block.begin + block.size + 1)};
    }
    return extent;
  }

  void MarkFromPointer(Root::Kind kind, Address address, Address value) {
    const auto index = static_cast<std::uint32_t>(result_.roots.size());
    if (marker_.MarkFromPointer(address, value, index)) result_.roots.Append({kind, {}});
  }

  bool MarkFromUnalignedPointers() {
    const MappedVector<Root>& roots = result_.roots;
    const Range targets = UnreachedExtent();
    const auto look_in = [&](Range holder) {
      ForEachUnalignedPointer(scene_.reader, holder, targets, [&](Address address, Address value) {
        MarkFromPointer(Root::Kind::kUnaligned, address, value);
      });
    };
    // NOLINTNEXTLINE(modernize-loop-convert): it adds roots.
    for (std::size_t index = 0, count = roots.size(); index < count; ++index) {
      if (roots[index].kind != Root::Kind::kRegisters) look_in(roots[index].extent);
    }
    for (std::size_t index = 0; index < marker_.marked().size();) {
      for (; index < marker_.marked().size(); ++index) look_in(marker_.marked()[index]);
      if (MarkFromNewRoots()) return true;
    }
    return false;
  }

  void AddRootsOfThreads() {
    const MemoryMap& map = scene_.reader.map();
    AddThreadRoots(scene_.own, map, result_.roots);
    scene_.world.ForEachThread([&](const ThreadRoots& thread) {
      if (!IsIdle(request_, thread.tid)) {
        AddThreadRoots(thread, map, result_.roots);
        result_.threads_were_running |= thread.was_running;
      } else if (thread.descriptor != 0) {
        result_.roots.Append(
            {Root::Kind::kThreadLocals, ThreadStorage(thread.descriptor), thread.tid});
      }
    });
  }

  // Makes a root of a block that is not a suspect. Whether that block is itself reachable is left
  // to the whole-heap scan at the end of the round.
  void AddIfOlder(const Block& block) {
    if (block.state == BlockState::kOwn || IsJvmBlock(block) ||
        std::binary_search(request_.suspects.begin(), request_.suspects.end(), block, ByAddress) ||
        (IsRootBlock(block) && IsStorageOfEndedThread(block))) {
      return;
    }
    result_.roots.Append({Root::Kind::kOlderBlock, PointerFinder::Contents(block)});
  }

  void AddWrittenSmallBlocks() {
    for (const Range pages : *scene_.written_pages) {
      if (Block block; block_table.FindAround(pages.begin, block) && block.begin < pages.begin) {
        AddIfOlder(block);
      }
      for (Address region = pages.begin; region < pages.end; region += BlockTable::kRegion) {
        block_table.ForEachInRegion(region, kNoContext,
                                    [this](const Block& block) { AddIfOlder(block); });
      }
    }
  }

  void AddOtherOlderBlocks() {
    const Range small = small_heap.extent();
    for (const Range regions : {Range{0, small.begin}, Range{small.end, kAddressMask}}) {
      block_table.ForEach([this](const Block& block) { AddIfOlder(block); }, regions);
    }
    for (const Block& suspect : request_.suspects) result_.unreached.Append(suspect);
  }

  // Whether `root` is a large older block with no word in the suspects' address range. Such blocks
  // are read in every scan, and a range check is cheaper than a look-up in the block table.
  bool IsBesideThePoint(const Root& root) {
    constexpr std::size_t kLarge = 16 << 10;
    if (root.kind != Root::Kind::kOlderBlock || root.extent.size() < kLarge) return false;
    const Block& last = request_.suspects.end()[-1];
    const Range suspects{request_.suspects[0].begin, last.begin + last.size + sizeof(Address) + 1};
    bool may_point = false;
    scene_.reader.ForEachWord(root.extent, [&](Address, Address word) {
      may_point |= suspects.Contains(word & kAddressMask);
    });
    return !may_point;
  }

  // Marks from the roots added since the last call. True once every suspect is marked.
  bool MarkFromNewRoots() {
    for (; marked_roots_ < result_.roots.size(); ++marked_roots_) {
      if (IsBesideThePoint(result_.roots[marked_roots_])) continue;
      marker_.MarkFrom(result_.roots[marked_roots_], marked_roots_, scene_.passed_over);
      watched_.LookIn(result_.roots[marked_roots_].extent, scene_.reader);
    }
    if (!watched_.all_met()) marker_.FloodFill({});
    for (; !watched_.all_met() && looked_into_ < marker_.marked().size(); ++looked_into_) {
      watched_.LookIn(marker_.marked()[looked_into_], scene_.reader);
    }
    if (request_.suspects.empty() && !request_.whole_heap) return watched_.all_met();
    return marker_.FloodFill(request_.suspects) && watched_.all_met();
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
      finder_.ForEachPointer(contents, [&](Address address, Address value, const Block& target) {
        if (block_table.IsMarked(target.begin)) return;
        const Block* found =
            std::partition_point(blocks.begin(), blocks.end(),
                                 [&](const Block& other) { return other.begin < target.begin; });
        if (found != blocks.end() && found->begin == target.begin) {
          result_.edges.Append({from, static_cast<std::uint32_t>(found - blocks.begin()),
                                static_cast<std::uint32_t>(address - contents.begin),
                                value == target.begin});
        }
      });
    }
  }

  const Scene& scene_;
  const ScanRequest& request_;
  ScanResult& result_;
  PointerFinder finder_;
  Marker marker_;
  WatchedValues watched_;
  std::uint32_t marked_roots_ = 0;
  std::size_t looked_into_ = 0;
};

Status Mark(const Scene& scene, ScanResult& result) {
  Search search(scene, result);
  const Status status = search.Run();
  if (scene.request.may_trust_older_blocks && scene.spare != nullptr) {
    NoteLengthOfScan(search.marked_blocks());
  }
  return status;
}

// Marks repeatedly: one pass discovers the containers, and the next skips their spare storage.
Status MarkAroundSpareStorage(Scene scene, ScanResult& result) {
  constexpr int kMostMarkings = 4;
  const ScanRequest& request = scene.request;
  SpareStorage spare(block_table, scene.reader, !request.skips_transient_pointers);
  spare.NoticeThread(scene.own.descriptor);
  scene.world.ForEachThread([&spare](const ThreadRoots& thread) {
    if (thread.descriptor != 0) spare.NoticeThread(thread.descriptor);
  });
  scene.spare = &spare;

  // Ignore spare storage for blocks from before the first scope. Losing one fails no test, so it is
  // not worth reading debug data to confirm a container.
  while (scene.first_context < NextContext() &&
         GetContext(scene.first_context).epoch == kFirstEpoch) {
    ++scene.first_context;
  }
  MappedVector<Range> written_pages;
  if (!request.suspects.empty()) {
    Epoch first_epoch = current_epoch.load();
    scene.first_context = NextContext();
    for (const Block& suspect : request.suspects) {
      first_epoch = std::min(first_epoch, GetContext(suspect.context).epoch);
      scene.first_context = std::min(scene.first_context, suspect.context);
    }
    if (request.may_trust_older_blocks && request.watched.empty() &&
        ListPagesWrittenSince(first_epoch, written_pages)) {
      scene.written_pages = &written_pages;
    }
  }

  for (int markings = 0; markings < kMostMarkings; ++markings) {
    const Status status = Mark(scene, result);
    if (spare.Reconsider()) continue;
    for (const StorageClaim& claim : spare.assumed()) result.claims.Append(claim);
    result.skipped_transient_pointer = spare.doubted_running_thread();
    return status;
  }
  scene.spare = nullptr;
  scene.written_pages = nullptr;
  return Mark(scene, result);
}

Status ScanWhileStopped(ScanRequest& request, const ThreadRoots& own, const StoppedWorld& world,
                        ScanResult& result) {
  request.suspects.EraseIf(IsGone);
  if (!request.has_questions()) return Status::kAllReached;
  MemoryMap map;
  if (!map.Read()) return Status::kNoProc;
  const bool all_stopped = world.outcome() == StoppedWorld::Outcome::kStopped;
  MemoryReader reader(map, !all_stopped);
  Scene scene{request, own, world, reader};
  // If some thread has not stopped, every pointer counts, even a transient one or one in spare
  // storage.
  if (!all_stopped) return Mark(scene, result);

  TransientPointers transient_pointers(request.suspects, own.tid);
  if (request.skips_transient_pointers) scene.passed_over = &transient_pointers;
  const Status status = MarkAroundSpareStorage(scene, result);
  result.skipped_transient_pointer |= transient_pointers.noticed_any();
  return status;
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
  result.skipped_transient_pointer = false;
  result.claims.Clear();
  result.edges.Clear();
  result.roots.Clear();
  result.links.Clear();
  const ScopedProcAccess proc_access;
  const StoppedWorld world(request.stop_timeout);
  result.straggler = world.straggler();
  result.status = world.outcome() == StoppedWorld::Outcome::kCannotListThreads
                      ? Status::kNoProc
                      : ScanWhileStopped(request, own, world, result);
  if (result.status == Status::kSomeUnreached) return;
  result.unreached.Clear();
  result.claims.Clear();
  result.skipped_transient_pointer = false;
}

}  // namespace leakgate::runtime
