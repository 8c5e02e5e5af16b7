#include "cli/watch/child_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <system_error>
#include <thread>

#include "cli/child_conventions.hpp"

namespace leakgate::cli {

pid_t StartChild(std::vector<std::string> command, const sigset_t& mask, bool output_to_stderr) {
  const std::vector<char*> arguments = ArgumentVector(command);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output_to_stderr) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  return pid;
}

void Terminate(const Watcher& watcher) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(5);
  for (int signal = SIGTERM; watcher.Signal(signal) && signal != SIGKILL;
       signal = Clock::now() < deadline ? 0 : SIGKILL) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

int WaitForExit(pid_t pid) {
  int status = 0;
  waitpid(pid, &status, 0);
  return ShellStatus(status);
}

}  // namespace leakgate::cli
