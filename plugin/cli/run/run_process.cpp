#include "cli/run/run_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iterator>
#include <system_error>

#include "cli/child_conventions.hpp"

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

// A signal that was meant for the program must not cost the verdict.
void DropPending(const sigset_t& signals) {
  const timespec no_time{};
  while (sigtimedwait(&signals, nullptr, &no_time) > 0) {
  }
}

}  // namespace

EndedProcess RunToItsEnd(const std::string& path, std::vector<std::string> arguments,
                         int held_signal) {
  const auto fail = [&path](int error) {
    return std::system_error(error, std::generic_category(), "cannot run " + path);
  };
  const std::vector<char*> words = ArgumentVector(arguments);
  std::array<int, 2> error_pipe{};
  if (pipe2(error_pipe.data(), O_CLOEXEC) != 0) throw fail(errno);

  const sigset_t signals = RelayedSignals();
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &signals, &mask);
  if (held_signal != 0) sigaddset(&mask, held_signal);
  // While it is ignored, children leave no status.
  const auto inherited = std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // For ListOrphans.
  const pid_t child = fork();
  int error = child < 0 ? errno : 0;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
    static_cast<void>(std::signal(SIGCHLD, inherited));
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    execvp(path.c_str(), words.data());
    error = errno;
    _exit(write(error_pipe[1], &error, sizeof error) < 0 ? 126 : 127);
  }
  close(error_pipe[1]);
  const bool has_started = error == 0 && read(error_pipe[0], &error, sizeof error) <= 0;
  close(error_pipe[0]);
  const EndedProcess ended = child > 0 ? Await(child, signals) : EndedProcess{};
  DropPending(signals);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  if (!has_started) throw fail(error);
  return ended;
}

std::vector<pid_t> ListOrphans() {
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  std::ifstream children("/proc/thread-self/children");
  return {std::istream_iterator<pid_t>(children), {}};
}

}  // namespace leakgate::cli
