#include "check/inspect/rescan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "check/inspect/inconclusive.hpp"
#include "check/inspect/storage_kinds.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

using runtime::Block;
using runtime::Doubt;
using runtime::kMillisecond;
using runtime::Nanoseconds;

// Gives other threads time to get on: 1, 4 and 16 ms.
class Pauses {
 public:
  [[nodiscard]] bool are_used_up() const { return next_ > 16 * kMillisecond; }
  // On a busy machine, waits up to ten times as long for a runnable `thread` to get that time.
  void Take(pid_t thread = 0) {
    const Nanoseconds pause = std::exchange(next_, 4 * next_);
    const Nanoseconds enough = thread == 0 ? 0 : runtime::TaskCpuTime(thread) + pause * 3 / 4;
    for (int turns = 0; turns < 10; ++turns) {
      runtime::Sleep(pause);
      if (thread == 0 || runtime::TaskCpuTime(thread) >= enough ||
          runtime::ReadTaskActivity(thread).state != runtime::TaskActivity::State::kRunning) {
        return;
      }
    }
  }

 private:
  Nanoseconds next_ = kMillisecond;
};

class Rescan {
 public:
  Rescan(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& result,
         const RenewRoots& renew_roots)
      : inspector_(inspector), request_(request), result_(result), renew_roots_(renew_roots) {}

  void Run(Doubt tolerated) {
    request_.skips_transient_pointers = tolerated < Doubt::kTransientPointer;
    request_.stop_timeout = 50 * kMillisecond;
    Renew();
    while (request_.has_questions()) {
      const Doubt doubt = ScanOnce();
      if (doubt <= tolerated || !request_.has_questions() || !Answer(doubt)) return;
    }
  }

 private:
  Doubt ScanOnce() {
    runtime::Scan(request_, result_);
    RequireWholeRecords();
    if (result_.status == runtime::ScanResult::Status::kNoProc) {
      throw Inconclusive(
          "this process's files in /proc could not be read. Is /proc mounted, and is a file "
          "descriptor free?");
    }
    if (result_.doubt != Doubt::kThreadDidNotStop) waiting_since_ = runtime::ReadClock();
    if (!request_.keeps_links) KeepUnreached();
    const bool doubts_roots = renew_roots_ && (!are_roots_confirmed_ || LacksRoots());
    return std::max(result_.doubt, doubts_roots ? Doubt::kGivenRoots : Doubt::kNone);
  }

  // Prepares the scan that may settle `doubt`. False if it has been given time enough.
  bool Answer(Doubt doubt) {
    switch (doubt) {
      case Doubt::kThreadDidNotStop:
        WaitLongerForStraggler();
        return true;
      case Doubt::kUnprovenStorage:
        for (const runtime::StackId stack : result_.unproven_storage) {
          const runtime::StorageKind kind = ProveStorageKind(inspector_.names, stack);
          const runtime::ScopedRuntime in_runtime;
          runtime::SettleStorageKind(kind);
        }
        return true;
      case Doubt::kTransientPointer:
        for_transient_pointers_.Take(result_.awaited_thread);
        // One that is still there after the last pause counts.
        request_.skips_transient_pointers = !for_transient_pointers_.are_used_up();
        return true;
      case Doubt::kGivenRoots:
        are_roots_confirmed_ = !LacksRoots();
        break;
      case Doubt::kBusyThreads:
        // A real leak is unreachable in every scan.
        if (for_busy_threads_.are_used_up()) return false;
        for_busy_threads_.Take();
        break;
      case Doubt::kNone:
        return false;
    }
    // A pointer that turns up from now on is no leftover.
    request_.skips_transient_pointers = false;
    Renew();
    return true;
  }

  // A block that any scan has reached is not lost, whatever was in doubt about the others.
  void KeepUnreached() {
    if (std::exchange(request_.whole_heap, false)) {
      for (const Block& block : result_.unreached) request_.suspects.Append(block);
      return;
    }
    request_.suspects.EraseIf([this](const Block& suspect) {
      return !std::binary_search(result_.unreached.begin(), result_.unreached.end(), suspect,
                                 runtime::ByAddress);
    });
  }

  // A thread may fail to stop because it waits, inside a hook, for a thread that is already
  // stopped. Resuming all threads and trying again breaks that deadlock.
  void WaitLongerForStraggler() {
    const Nanoseconds left = waiting_since_ + inspector_.timeout() - runtime::ReadClock();
    if (left <= 0) {
      throw Inconclusive(fmt::format(
          "thread {} (\"{}\") did not stand still within {} s, and may hold the only pointer to a "
          "block. It blocks every signal with a raw system call, or is stuck in the kernel. End it "
          "before the test ends, or raise --leakgate_timeout.",
          result_.awaited_thread, runtime::ReadTaskStatus(result_.awaited_thread).name.data(),
          inspector_.timeout() / runtime::kSecond));
    }
    request_.stop_timeout = std::min(2 * request_.stop_timeout, left);
    runtime::Sleep(kMillisecond);
  }

  void Renew() {
    roots_depend_on_watched_ = renew_roots_ && renew_roots_();
    watched_at_renewal_ = request_.watched.size();
  }

  [[nodiscard]] bool LacksRoots() const {
    return roots_depend_on_watched_ && request_.watched.size() != watched_at_renewal_;
  }

  Inspector& inspector_;
  runtime::ScanRequest& request_;
  runtime::ScanResult& result_;
  const RenewRoots& renew_roots_;
  Nanoseconds waiting_since_ = runtime::ReadClock();
  Pauses for_transient_pointers_;
  Pauses for_busy_threads_;
  bool are_roots_confirmed_ = false;
  bool roots_depend_on_watched_ = false;
  std::size_t watched_at_renewal_ = 0;
};

}  // namespace

void RequireWholeRecords() {
  if (const char* fault = runtime::Fault()) throw Inconclusive(fmt::format("{}.", fault));
}

void ScanUntilSure(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& result,
                   Doubt tolerated, const RenewRoots& renew_roots) {
  Rescan(inspector, request, result, renew_roots).Run(tolerated);
}

}  // namespace leakgate::check
