#include "cli/child_process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace leakgate::cli {

// Not posix_spawn, which cannot ask for a signal at the parent's death.
pid_t StartChild(const std::string& program, std::vector<std::string> arguments,
                 const std::function<void()>& prepare) {
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t index = 0; index < arguments.size(); ++index)
    argv[index] = arguments[index].data();
  std::array<int, 2> error_pipe{-1, -1};  // Carries errno if exec fails.
  const pid_t child = pipe2(error_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  int error = errno;
  if (child == 0) {
    prepare();
    execvp(program.c_str(), argv.data());
    error = errno;
    _exit(write(error_pipe[1], &error, sizeof error) < 0 ? 126 : 127);
  }
  close(error_pipe[1]);
  const bool has_started = child > 0 && read(error_pipe[0], &error, sizeof error) <= 0;
  close(error_pipe[0]);
  if (!has_started)
    throw std::system_error(error, std::generic_category(), "cannot run " + program);
  return child;
}

}  // namespace leakgate::cli
