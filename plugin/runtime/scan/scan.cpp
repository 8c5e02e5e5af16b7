#include "runtime/scan/scan.hpp"

#include <pthread.h>

#include <algorithm>

#include "runtime/blocks/block_table.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/proc_access.hpp"
#include "runtime/scan/bookkeeping.hpp"
#include "runtime/scan/roots.hpp"
#include "runtime/scan/sanitizer_stacks.hpp"
#include "runtime/scan/search.hpp"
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

void AddThreadLocals(const ThreadRoots& thread, MappedVector<Root>& roots) {
  if (thread.descriptor == 0) return;
  roots.Append({Root::Kind::kThreadLocals, ThreadStorage(thread.descriptor), thread.tid});
}

void ScanWhileStopped(ScanRequest& request, const ThreadRoots& own, const StoppedWorld& world,
                      ScanResult& result) {
  request.suspects.EraseIf(IsGone);
  if (!request.has_questions()) return;
  MemoryMap map;
  if (!map.Read()) {
    result.status = Status::kNoProc;
    return;
  }
  MemoryReader reader(map, world.outcome() != StoppedWorld::Outcome::kStopped);
  MappedVector<Root>& roots = result.roots;
  AddModuleRoots(reader, roots);
  roots.EraseIf([&request](const Root& root) { return IsSkipped(request, root); });
  AddStackRoots(own, Root::Activity::kScanning, map, reader, roots);
  AddThreadLocals(own, roots);
  world.ForEachThread([&](const ThreadRoots& thread) {
    AddThreadLocals(thread, roots);
    if (IsIdle(request, thread.tid)) return;
    AddStackRoots(thread, thread.was_running ? Root::Activity::kRunning : Root::Activity::kBlocked,
                  map, reader, roots);
    if (thread.was_running) result.Raise(Doubt::kBusyThreads);
  });
  AddRecordedRoots(roots);
  roots.Append({Root::Kind::kGiven,
                {AddressOf(request.given_roots.begin()), AddressOf(request.given_roots.end())}});
  AddMappingRoots(map, roots);

  DeadRanges dead;
  AddBookkeeping(roots, reader, dead);
  AddPoisonedStackWords(roots, dead);
  Search({reader, dead, &world}, request, result);
  if (world.outcome() == StoppedWorld::Outcome::kTimedOut) result.Raise(Doubt::kThreadDidNotStop);
  if (reader.was_refused()) result.status = Status::kNoProc;
}

}  // namespace

void Scan(ScanRequest& request, ScanResult& result) {
  const ScopedRuntime runtime;
  const ScopedLock lock(LockFor(LockName::kScan));
  CallerState caller{};
  SaveCallerState(caller);
  UnwindToCallerOf(request.own_frame, caller);
  const ThreadRoots own{kernel::ThreadId(),
                        pthread_self(),
                        caller.stack_pointer,
                        RangeOf(caller.registers),
                        {},
                        false};

  result.Clear();
  const ScopedProcAccess proc_access;
  const StoppedWorld world(request.stop_timeout);
  result.awaited_thread = world.straggler();
  if (world.outcome() == StoppedWorld::Outcome::kCannotListThreads) {
    result.status = Status::kNoProc;
  } else {
    ScanWhileStopped(request, own, world, result);
  }
  if (result.status == Status::kSomeUnreached) return;
  result.unreached.Clear();
  result.doubt = Doubt::kNone;
}

}  // namespace leakgate::runtime
