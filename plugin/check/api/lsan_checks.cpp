// The two leak-check functions of <sanitizer/lsan_interface.h>. That header's annotations, such as
// __lsan_ignore_object, are in runtime/hooks.
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <exception>
#include <mutex>

#include "check/inspect/internal_work.hpp"
#include "check/program/program_events.hpp"
#include "check/session/session.hpp"
#include "runtime/hooks.hpp"

namespace leakgate::check {
namespace {

// Prints the leaks, or why the check could not run. True if anything was printed.
bool ComplainOfLeaks(const void* frame) {
  const InternalWork work;
  Session& session = Session::Get();
  // WithSession does nothing in a forked child, but a death test's child may call these checks.
  const std::scoped_lock lock(session.mutex());
  std::string complaint;
  try {
    complaint = session.DescribeAllLost(frame);
  } catch (const std::exception& error) {
    complaint = error.what();
  }
  if (!complaint.empty()) std::fprintf(stderr, "leakgate: %s\n", complaint.c_str());
  return !complaint.empty();
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
LEAKGATE_HOOK(__lsan_do_recoverable_leak_check, int, CheckAndGoOn, ()) {
  return ComplainOfLeaks(__builtin_frame_address(0)) ? 1 : 0;
}

// As in LeakSanitizer, this call replaces the check at exit, and only the first call counts.
LEAKGATE_HOOK(__lsan_do_leak_check, void, CheckForGood, ()) {
  constexpr int kLeakSanitizersStatus = 23;
  static std::atomic<bool> is_done{false};
  if (is_done.exchange(true)) return;
  const bool leaks = ComplainOfLeaks(__builtin_frame_address(0));
  EndProgramCheck(__builtin_frame_address(0));
  if (!leaks) return;
  std::fflush(nullptr);
  _exit(kLeakSanitizersStatus);
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace leakgate::check
