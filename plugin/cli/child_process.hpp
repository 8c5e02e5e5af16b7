#pragma once

#include <sys/wait.h>

#include <functional>
#include <string>
#include <vector>

namespace leakgate::cli {

// Starts `program`, which is looked up in PATH. `prepare` runs in the child, just before exec.
// Throws std::system_error if the program cannot be started.
pid_t StartChild(const std::string& program, std::vector<std::string> arguments,
                 const std::function<void()>& prepare);

// The exit status as a shell gives it.
inline int ShellStatus(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

}  // namespace leakgate::cli
