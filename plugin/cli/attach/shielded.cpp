#include "cli/attach/shielded.hpp"

#include <sys/wait.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <system_error>

#include "cli/attach/socket.hpp"
#include "formats/io/attach_protocol.hpp"

namespace leakgate::cli {

std::string RunShielded(const std::function<std::string()>& work) {
  std::array<int, 2> ends{-1, -1};
  const bool has_pair = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  const Socket reader(ends[0]);
  const Socket writer(ends[1]);
  const pid_t child = has_pair ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    setsid();
    std::string result;
    try {
      result = formats::kAttachSuccess + work();
    } catch (const std::exception& error) {
      result = formats::kAttachFailure + std::string(error.what());
    }
    formats::SendAll(writer.get(), result.data(), result.size());
    _exit(0);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  std::array<char, 4096> result{};
  const ssize_t size = recv(reader.get(), result.data(), result.size(), MSG_DONTWAIT);
  if (size <= 0) throw std::runtime_error("leakgate's helper process was killed");
  std::string text(&result[1], size - 1);
  if (result[0] == formats::kAttachFailure) throw std::runtime_error(text);
  return text;
}

}  // namespace leakgate::cli
