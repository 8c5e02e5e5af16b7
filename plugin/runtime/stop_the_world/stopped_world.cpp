#include "runtime/stop_the_world/stopped_world.hpp"

#include <algorithm>

#include "runtime/platform/kernel.hpp"
#include "runtime/stop_the_world/stop_signal.hpp"

namespace leakgate::runtime {
namespace {

constexpr Nanoseconds kPollInterval = kMillisecond / 2;
// A thread that computes for this long outside the kernel is not in the blocking call that it
// announced: a signal handler is running, or has jumped out of it.
constexpr Nanoseconds kLongestWakeUp = 20 * kMillisecond;
// The most stack that the C library uses below one of our wrappers.
constexpr std::size_t kBlockingCallStack = 768;

}  // namespace

StoppedWorld::StoppedWorld(Nanoseconds stop_timeout) {
  if (!ListTasks(tids_)) {
    outcome_ = Outcome::kCannotListThreads;
  } else if (tids_.size() > 1) {
    InstallStopHandler();
    RequestStop();
    requested_ = true;
    outcome_ = Stop(ReadClock() + stop_timeout);
  }
}

StoppedWorld::~StoppedWorld() {
  if (requested_) ResumeThreads();
}

StoppedWorld::Outcome StoppedWorld::Stop(Nanoseconds deadline) {
  const pid_t own_tid = kernel::ThreadId();
  // If this thread is not listed, /proc belongs to another pid namespace.
  if (!std::binary_search(tids_.begin(), tids_.end(), own_tid)) return Outcome::kCannotListThreads;
  targets_.Append({own_tid, Stage::kGone, nullptr, 0, {}, {}});
  AddTargets();
  for (;;) {
    NoteParkedThreads();
    for (Target& target : targets_) Advance(target);
    const Outcome progress = Progress();
    // A running thread can start another, so list the threads again once all known ones are
    // stopped.
    if (progress != Outcome::kTimedOut) {
      if (!ListTasks(tids_)) return Outcome::kCannotListThreads;
      if (AddTargets()) continue;
      if (progress == Outcome::kStopped) return progress;
    }
    // Keep waiting even for kAsleep: glibc briefly blocks all signals now and then, so the thread
    // may soon accept ours.
    if (ReadClock() >= deadline) return progress;
    WaitForMoreParkedThan(parked_.size(), kPollInterval);
  }
}

bool StoppedWorld::AddTargets() {
  const std::size_t before = targets_.size();
  for (const pid_t tid : tids_) {
    if (FindTarget(tid) != nullptr) continue;
    const Target* next = std::partition_point(
        targets_.begin(), targets_.end(), [tid](const Target& other) { return other.tid < tid; });
    targets_.Insert(next - targets_.begin(), {tid, Stage::kWaiting, nullptr, 0, {}, {}});
  }
  return targets_.size() != before;
}

StoppedWorld::Target* StoppedWorld::FindTarget(pid_t tid) {
  Target* found = std::partition_point(targets_.begin(), targets_.end(),
                                       [tid](const Target& target) { return target.tid < tid; });
  return found != targets_.end() && found->tid == tid ? found : nullptr;
}

void StoppedWorld::NoteParkedThreads() {
  CopyParkedThreads(parked_);
  for (const ThreadRoots& roots : parked_) {
    if (Target* target = FindTarget(roots.tid)) {
      target->stage = Stage::kStopped;
      target->roots = roots;
    }
  }
  ForEachThreadRecord([this](const ThreadRecord& record) {
    if (Target* target = FindTarget(record.tid)) target->record = &record;
  });
}

bool StoppedWorld::IsHeldByBlockingCall(Target& target) {
  const ThreadRecord& record = *target.record;
  if (target.activity.state == TaskActivity::State::kRunning) {
    // The thread is working in the kernel, or entering or leaving the call. Do not signal it yet,
    // since that could cut the call short.
    const Nanoseconds user_time = TaskUserTime(target.tid);
    if (target.user_time_in_call == 0) target.user_time_in_call = user_time;
    return user_time - target.user_time_in_call < kLongestWakeUp;
  }
  const Address stack_pointer = record.blocked_caller.stack_pointer;
  if (target.activity.state == TaskActivity::State::kBlocked && !IsEmulated() &&
      stack_pointer - target.activity.stack_pointer > kBlockingCallStack) {
    return false;
  }
  target.stage = Stage::kStopped;
  target.roots = {
      target.tid, record.descriptor, stack_pointer, RangeOf(record.blocked_caller.registers), {},
      false};
  return true;
}

void StoppedWorld::Advance(Target& target) {
  if (target.stage == Stage::kStopped || target.stage == Stage::kGone) return;
  if (!TaskExists(target.tid)) {
    target.stage = Stage::kGone;
    return;
  }
  if (target.stage == Stage::kSignalled) return;
  target.stage = Stage::kWaiting;

  // Read the flag before /proc. A thread that is not in a blocking call by now will see the stop
  // request and park before it enters one.
  const bool in_call = target.record != nullptr && target.record->in_blocking_call.load();
  target.activity = ReadTaskActivity(target.tid);
  if (in_call && IsHeldByBlockingCall(target)) return;

  const TaskStatus status = ReadTaskStatus(target.tid);
  if (!status.runs_user_code) {
    target.stage = Stage::kGone;
  } else if ((status.blocked_signals & kStopSignalBit) == 0) {
    if (SendStopSignal(target.tid, target.activity)) target.stage = Stage::kSignalled;
  } else if (target.activity.system_call != TaskActivity::kNoSystemCall) {
    target.stage = Stage::kAsleep;
  }
}

StoppedWorld::Outcome StoppedWorld::Progress() {
  Outcome progress = Outcome::kStopped;
  straggler_ = 0;
  for (Target& target : targets_) {
    if (target.stage == Stage::kStopped || target.stage == Stage::kGone) continue;
    target.roots = {};
    target.roots.tid = target.tid;
    target.roots.descriptor = target.record != nullptr ? target.record->descriptor : 0;
    if (target.stage == Stage::kAsleep) {
      progress = Outcome::kAsleep;
      // The thread can wake during the scan and move a pointer, as when posix_spawn returns.
      target.roots.was_running = true;
      target.roots.stack_pointer = target.activity.stack_pointer;
      target.roots.registers = RangeOf(target.activity.arguments);
    } else {
      straggler_ = target.tid;
    }
  }
  return straggler_ != 0 ? Outcome::kTimedOut : progress;
}

}  // namespace leakgate::runtime
