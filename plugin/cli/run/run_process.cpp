#include "cli/run/run_process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "cli/child_process.hpp"
#include "cli/proc/proc_files.hpp"

namespace leakgate::cli {
namespace {

// All but those of job control, which must stop and continue this process too.
sigset_t RelayedSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&signals, signal);
  return signals;
}

bool ShouldRelay(const siginfo_t& info, pid_t child) {
  // The terminal sends these to the whole process group, so the program has its own.
  if (info.si_code == SI_KERNEL) {
    return info.si_signo != SIGINT && info.si_signo != SIGQUIT && info.si_signo != SIGWINCH;
  }
  return info.si_signo != SIGCHLD && info.si_pid != child;
}

EndedProcess Await(pid_t child, const sigset_t& signals) {
  int status = 0;
  for (pid_t ended = 0; ended != child && ended != -1;) {
    ended = waitpid(-1, &status, WNOHANG);
    siginfo_t info{};
    if (ended == 0 && sigwaitinfo(&signals, &info) > 0 && ShouldRelay(info, child)) {
      kill(child, info.si_signo);
    }
  }
  return {child, WIFSIGNALED(status) ? WTERMSIG(status) : 0, ShellStatus(status)};
}

// A signal that came too late for the program must not kill this process before its verdict.
void DropPending(const sigset_t& signals) {
  const timespec no_time{};
  while (sigtimedwait(&signals, nullptr, &no_time) > 0) {
  }
}

}  // namespace

EndedProcess RunToItsEnd(const std::string& path, std::vector<std::string> arguments,
                         int held_signal) {
  const sigset_t signals = RelayedSignals();
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &signals, &mask);
  if (held_signal != 0) sigaddset(&mask, held_signal);
  // If SIGCHLD stayed ignored, the kernel would discard the child's exit status.
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // For ListOrphans.
  const pid_t child = StartChild(path, std::move(arguments), [&] {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // A SIGKILL of this process cannot be relayed.
    static_cast<void>(std::signal(SIGCHLD, inherited));
    sigprocmask(SIG_SETMASK, &mask, nullptr);
  });
  const EndedProcess ended = Await(child, signals);
  DropPending(signals);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  return ended;
}

std::vector<pid_t> ListOrphans() {
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  return OwnChildren();
}

}  // namespace leakgate::cli
