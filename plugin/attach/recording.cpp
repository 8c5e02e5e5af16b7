#include "attach/recording.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "attach/allocator_hooks.hpp"
#include "attach/java.hpp"
#include "model/values/byte_size.hpp"
#include "runtime/base/locks.hpp"
#include "runtime/core/fault.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/recorder/recorder.hpp"
#include "runtime/scan/roots.hpp"
#include "runtime/unwind/rule_cache.hpp"
#include "runtime/unwind/system_unwinder.hpp"

namespace leakgate::attach {
namespace {

using runtime::Block;
using runtime::block_table;
using runtime::settings;
using runtime::Tracking;

bool is_runtime_prepared = false;

void PrepareRuntime() {
  if (std::exchange(is_runtime_prepared, true)) return;
  runtime::LearnCLibrary();
  runtime::PrepareThreadRecords();
  runtime::system_unwinder.module =
      runtime::ModuleRangeAt(runtime::AddressOf(runtime::system_unwinder.backtrace));
  settings.quarantine.store(false);
  // To collect unused stacks, the recorder would stop the threads.
  runtime::stack_depot.CollectAfter(SIZE_MAX);
}

void ForgetRecords() {
  const runtime::ScopedRuntime in_runtime;
  block_table.Clear();
  runtime::MappedVector<runtime::Address> touched;
  runtime::AdvanceEpoch(touched);
}

void RequireNoFault() {
  if (const char* fault = runtime::Fault()) throw std::runtime_error(fault);
}

// Other threads change the table meanwhile, and a stale record can have a part overwritten.
template <typename Visit>
void ForEachRecordedBlock(Visit visit) {
  block_table.ForEach([&](const Block& block) {
    constexpr std::size_t kLargestBlock = std::size_t{1} << 38;
    const std::optional<Block> again = block_table.FindAgain(block);
    if (again && again->size == block.size && block.size < kLargestBlock) visit(block);
  });
}

}  // namespace

void Recording::Start() {
  PrepareRuntime();
  RequireNoFault();
  ForgetRecords();
  {
    const runtime::ScopedRuntime in_runtime;
    runtime::ForgetUnloadedCode();
  }
  HookAllocator();
  jvm_problem_ = HookJvm();
  settings.tracking.store(Tracking::kOn);
}

Recording::~Recording() {
  if (!is_runtime_prepared) return;
  settings.tracking.store(Tracking::kDormant);
  UnhookJvm();
  UnhookAllocator();
  ForgetRecords();
}

void Recording::ListSuspects() {
  settings.tracking.store(Tracking::kDormant);
  ForEachRecordedBlock([this](const Block& block) {
    if (runtime::CanBeFinding(block)) request_.suspects.Append(block);
  });
  const std::vector<JniRecord> resources = ListJniResources();
  std::map<runtime::StackId, std::size_t> counts;
  for (const JniRecord& resource : resources) ++counts[resource.stack];
  for (const JniRecord& resource : resources) {
    // Code that caches a method id pins its class once, and often keeps no copy of that reference.
    if (resource.is_to_class && counts[resource.stack] == 1) continue;
    request_.watched.Append(~resource.inverted_handle);
  }
  std::sort(request_.watched.begin(), request_.watched.end());
  request_.watched.Erase(std::unique(request_.watched.begin(), request_.watched.end()),
                         request_.watched.end());
}

bool Recording::PrepareScan() {
  if (!std::exchange(has_suspects_, true)) ListSuspects();
  RequireNoFault();
  copy_.reset();
  if (request_.has_questions()) copy_.emplace(request_);
  return copy_.has_value();
}

ProcessCopy& Recording::copy() {
  if (!copy_) throw std::runtime_error("no scan has been prepared");
  return *copy_;
}

void Recording::FinishScan() {
  copy().Finish();
  copy_.reset();
  request_.suspects.EraseIf([](const Block& suspect) { return !block_table.FindAgain(suspect); });
}

void Recording::Count(Selection selection,
                      runtime::MappedVector<runtime::StackCount>& counts) const {
  std::map<runtime::StackId, runtime::StackCount> by_stack;
  const auto add = [&](runtime::StackId stack, std::size_t bytes, bool is_lost, bool is_jni) {
    if (selection != Selection::kAll && is_lost != (selection == Selection::kLost)) return;
    runtime::StackCount& count = by_stack[stack];
    count = {stack, count.live_blocks + 1, count.live_bytes + bytes, 0, 0, is_jni};
  };
  const auto& suspects = request_.suspects;
  ForEachRecordedBlock([&](const Block& block) {
    const bool is_lost =
        !HasUnseenFrees(block.stack) &&
        std::binary_search(suspects.begin(), suspects.end(), block, runtime::ByAddress);
    add(block.stack, block.size, is_lost, false);
  });
  const auto& watched = request_.watched;
  for (const JniRecord& resource : ListJniResources()) {
    add(resource.stack, 0,
        std::binary_search(watched.begin(), watched.end(), ~resource.inverted_handle), true);
  }
  for (const auto& [stack, count] : by_stack) counts.Append(count);
}

std::string Recording::Warnings() const {
  std::string text;
  if (!jvm_problem_.empty()) {
    text += "Java frames and JNI resources may be missing: " + jvm_problem_ + "\n";
  }
  std::size_t unjudged = 0;
  for (runtime::StackId stack = runtime::stack_depot.last(); stack != 0; --stack) {
    if (HasUnseenFrees(stack)) ++unjudged;
  }
  if (unjudged != 0) {
    text += "the blocks of " + model::FormatCount(unjudged, "stack") +
            " could not be judged, because some were freed through a pointer to `free` from before "
            "the attach. They count as held. `leakgate run` sees such frees\n";
  }
  if (AreStacksUsedUp()) {
    text +=
        "the process has allocated from too many different stacks, so later blocks are missing\n";
  }
  return text;
}

void AbandonRecording() {
  if (!is_runtime_prepared) return;
  settings.tracking.store(Tracking::kDormant);
  SilenceAllocatorHooks();
  for (runtime::Lock& lock : runtime::all_locks) lock.Release();
  runtime::KeepOnlyThisThread();
}

}  // namespace leakgate::attach
