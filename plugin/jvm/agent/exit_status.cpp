#include "jvm/agent/exit_status.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace leakgate::jvm {
namespace {

// Of each sort, the first reason is kept.
using Reason = std::atomic<const std::string*>;
Reason why_failed{nullptr};
Reason why_unchecked{nullptr};
std::atomic<bool> has_checked_test{false};
std::atomic<pid_t> failing_process{0};

void SetExitStatus(int status, void* /*argument*/) {
  if (getpid() != failing_process.load()) return;
  const std::string* reason = why_failed.load();
  if (reason == nullptr && !has_checked_test.load()) reason = why_unchecked.load();
  if (reason == nullptr) return;
  std::fprintf(stderr, "leakgate: %s\n", reason->c_str());
  // On a nested exit, glibc runs the remaining handlers and then ends with the new status.
  if ((status & 0xFF) == 0) std::exit(1);
}

void Keep(Reason& reason, const std::string& text) {
  if (reason.load() == nullptr) reason.store(new std::string(text));
  if (failing_process.exchange(getpid()) == 0) on_exit(SetExitStatus, nullptr);
}

}  // namespace

void FailAtExit(const std::string& reason) { Keep(why_failed, reason); }

void RequireCheckedTest(const std::string& reason) {
  Keep(why_unchecked, "no test was checked, so the run fails: " + reason +
                          " To run without checks, set LEAKGATE_ENABLED=0.");
}

void NoteCheckedTest() { has_checked_test.store(true); }

}  // namespace leakgate::jvm
