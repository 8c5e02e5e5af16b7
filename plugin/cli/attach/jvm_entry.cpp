#include "cli/attach/jvm_entry.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <thread>

#include "cli/attach/shielded.hpp"
#include "cli/attach/socket.hpp"
#include "cli/proc/proc_files.hpp"
#include "formats/io/attach_protocol.hpp"
#include "formats/io/descriptor.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

// The JVM starts to listen when it gets SIGQUIT and finds a certain file.
void WakeListener(const Target& target, const std::string& socket_path) {
  const std::string settings =
      ReadOrEmpty(target.ProcPath("cmdline")) + ReadOrEmpty(target.ProcPath("environ"));
  if (model::Contains(settings, "-XX:+DisableAttachMechanism")) {
    throw std::runtime_error("it runs with -XX:+DisableAttachMechanism");
  }
  // The signal would kill a JVM that is still starting.
  if ((std::stoull(target.Status("SigCgt"), nullptr, 16) >> (SIGQUIT - 1) & 1) == 0) {
    throw std::runtime_error("it does not handle SIGQUIT");
  }
  const std::string file = target.Reach(fmt::format("/tmp/.attach_pid{}", target.inner_pid()));
  if (!formats::Descriptor(file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK).is_open()) {
    throw std::runtime_error(fmt::format("{} cannot be made: {}", file, std::strerror(errno)));
  }
  kill(target.pid(), SIGQUIT);
  for (int waits = 0; waits < 1000 && !Socket().Connect(socket_path); ++waits) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  unlink(file.c_str());
}

std::string LoadAgent(const Target& target, const std::string& agent) {
  // JDK 8 talks only to its own user and group, not even to root.
  if (setegid(target.group()) != 0 || seteuid(target.user()) != 0) {
    throw std::runtime_error("it runs as another user or group");
  }
  const std::string path = target.Reach(fmt::format("/tmp/.java_pid{}", target.inner_pid()));
  if (!Socket().Connect(path)) WakeListener(target, path);
  const Socket jvm;
  jvm.LimitWaits(30);
  if (!jvm.Connect(path) || jvm.Peer() != target.pid())
    throw std::runtime_error("it did not answer");
  // The protocol's version, the command, and three arguments, of which "true" says "absolute path".
  const std::string request = fmt::format("1{0}load{0}{1}{0}true{0}{0}", '\0', agent);
  formats::SendAll(jvm.get(), request.data(), request.size());
  std::string reply;
  for (char letter = 0; formats::ReceiveAll(jvm.get(), &letter, 1);) {
    reply += letter == '\n' ? ' ' : letter;
  }
  if (!model::IsAnyOf(model::Trim(reply), {"0 0", "0 return code: 0"})) {
    throw std::runtime_error(fmt::format("it answered \"{}\"", model::Trim(reply)));
  }
  return {};
}

}  // namespace

void EnterJvm(const Target& target, const std::string& agent) {
  RunShielded([&] { return LoadAgent(target, agent); });
}

}  // namespace leakgate::cli
