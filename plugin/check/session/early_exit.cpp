#include "check/session/early_exit.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "runtime/hooks.hpp"

namespace leakgate::check {
namespace {

// These are not members of Session: a thread can call exit while another holds the session's mutex.
std::atomic<bool> is_forbidden{false};
std::array<char, 512> running_scope{};
pid_t testing_process = 0;

// Prints the message and returns true, unless exit is allowed now.
bool Complain(const char* call) {
  if (getpid() != testing_process || !is_forbidden.load()) return false;
  is_forbidden.store(false);
  dprintf(STDOUT_FILENO,
          "leakgate: the program called %s during %s, so that and any test after it were not "
          "checked. To test an exit, use EXPECT_EXIT.\n",
          call, running_scope.data());
  return true;
}

void OnExit(int status, void* /*argument*/) {
  std::array<char, 32> call{};
  if (is_forbidden.load()) std::fflush(stdout);
  std::snprintf(call.data(), call.size(), "exit(%d)", status);
  // On a nested exit, glibc runs the remaining handlers and then ends with the new status.
  if (Complain(call.data()) && (status & 0xFF) == 0) std::exit(1);
}

void OnQuickExit() {
  if (Complain("quick_exit")) std::quick_exit(1);
}

int OnExitAtOnce(int status) { return (status & 0xFF) == 0 && Complain("_exit(0)") ? 1 : status; }

}  // namespace

void ForbidExitDuring(const std::string& scope_label) {
  if (testing_process == 0) {
    testing_process = getpid();
    on_exit(OnExit, nullptr);
    runtime::exit_observer.exits_at_once = OnExitAtOnce;
    static_cast<void>(std::at_quick_exit(OnQuickExit));
  }
  running_scope[scope_label.copy(running_scope.data(), running_scope.size() - 1)] = '\0';
  is_forbidden.store(true);
}

void AllowExit() { is_forbidden.store(false); }

}  // namespace leakgate::check
