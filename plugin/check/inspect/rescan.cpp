#include "check/inspect/rescan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/inspect/inconclusive.hpp"
#include "check/inspect/storage_claims.hpp"
#include "runtime/core/fault.hpp"
#include "runtime/process/safepoint.hpp"
#include "runtime/process/tasks.hpp"

namespace leakgate::check {
namespace {

using runtime::Block;
using runtime::kMillisecond;
using runtime::Nanoseconds;
using Status = runtime::ScanResult::Status;

constexpr Nanoseconds kLongestPause = 16 * kMillisecond;

void KeepUnreached(runtime::ScanRequest& request, const runtime::ScanResult& result) {
  if (request.whole_heap) {
    request.whole_heap = false;
    for (const Block& block : result.unreached) request.suspects.Append(block);
    return;
  }
  request.suspects.EraseIf([&result](const Block& suspect) {
    return !std::binary_search(result.unreached.begin(), result.unreached.end(), suspect,
                               runtime::ByAddress);
  });
}

// A thread may fail to stop because it waits, inside a hook, for a thread that is already stopped.
// Resuming all threads and trying again breaks that deadlock.
void ScanWithRetries(runtime::ScanRequest& request, runtime::ScanResult& result,
                     Nanoseconds timeout) {
  const Nanoseconds deadline = runtime::ReadClock() + timeout;
  for (request.stop_timeout = 50 * kMillisecond;; request.stop_timeout *= 2) {
    runtime::Scan(request, result);
    RequireWholeRecords();
    if (result.status == Status::kNoProc) {
      throw Inconclusive(
          "this process's files in /proc could not be read. Is /proc mounted, and is a file "
          "descriptor free?");
    }
    if (result.status != Status::kThreadDidNotStop) return;
    const Nanoseconds left = deadline - runtime::ReadClock();
    if (left <= 0) break;
    request.stop_timeout = std::min(request.stop_timeout, left / 2);
    runtime::Sleep(kMillisecond);
  }
  throw Inconclusive(fmt::format(
      "thread {} (\"{}\") did not stand still within {} s, and may hold the only pointer to a "
      "block. It blocks every signal with a raw system call, or is stuck in the kernel. End it "
      "before the test ends, or raise --leakgate_timeout.",
      result.straggler, runtime::ReadTaskStatus(result.straggler).name.data(),
      timeout / runtime::kSecond));
}

}  // namespace

void RequireWholeRecords() {
  if (const char* fault = runtime::Fault()) throw Inconclusive(fmt::format("{}.", fault));
}

void ScanAndSettleClaims(Inspector& inspector, runtime::ScanRequest& request,
                         runtime::ScanResult& result) {
  do {
    ScanWithRetries(request, result, inspector.timeout());
    for (const runtime::StorageClaim& claim : result.claims) {
      const runtime::StorageClaim judged = JudgeClaim(inspector.names, claim);
      const runtime::ScopedRuntime in_runtime;
      runtime::SettleClaim(judged);
    }
  } while (!result.claims.empty());
}

void ScanAndNarrow(Inspector& inspector, runtime::ScanRequest& request,
                   runtime::ScanResult& result) {
  // A transient pointer, such as one on a running thread's stack, is often stale and would hide a
  // leak. Skip such pointers for 21 ms in all. One that is still there counts in the last scan.
  for (Nanoseconds pause = kMillisecond;; pause *= 4) {
    request.skips_transient_pointers = pause <= kLongestPause;
    ScanAndSettleClaims(inspector, request, result);
    request.skips_transient_pointers = false;
    KeepUnreached(request, result);
    if (!request.has_questions() || !result.skipped_transient_pointer) return;
    runtime::Sleep(pause);
  }
}

void FindLost(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& result) {
  if (request.has_questions()) ScanAndNarrow(inspector, request, result);
  // A busy thread can hide a pointer for a moment, by encoding it or passing it through a pipe. So
  // scan up to three more times: a real leak is unreachable in every scan.
  for (Nanoseconds pause = kMillisecond;
       request.has_questions() && result.threads_were_running && pause <= kLongestPause;
       pause *= 4) {
    runtime::Sleep(pause);
    ScanAndSettleClaims(inspector, request, result);
    KeepUnreached(request, result);
  }
}

}  // namespace leakgate::check
