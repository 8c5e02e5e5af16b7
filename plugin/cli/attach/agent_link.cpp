#include "cli/attach/agent_link.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <thread>

#include "cli/attach/jvm_entry.hpp"
#include "cli/attach/shielded.hpp"
#include "cli/attach/tracing.hpp"

namespace leakgate::cli {
namespace {

using formats::AttachRequest;

constexpr const char* kIsTaken = "another `leakgate attach` is recording it, or has yet to detach";

constexpr int kMostWaits = 60;
constexpr int kMillisecondsOfWait = 100;

// The socket that the agent connects to. It exists only until then.
class AgentListener {
 public:
  explicit AgentListener(const Target& target)
      : target_(target), path_(target.Reach(formats::AttachSocketPath(target.inner_pid()))) {
    // The helper of a command that was killed may still be at work.
    for (int waits = 0; Socket().Connect(path_); ++waits) {
      if (waits == kMostWaits) throw std::runtime_error(kIsTaken);
      std::this_thread::sleep_for(std::chrono::milliseconds(kMillisecondsOfWait));
    }
    unlink(path_.c_str());  // A killed command may have left it.
    if (!socket_.Bind(path_) || lchown(path_.c_str(), target.user(), ~gid_t{0}) != 0 ||
        listen(socket_.get(), SOMAXCONN) != 0) {
      throw std::runtime_error(
          fmt::format("the socket {} cannot be made: {}", path_, std::strerror(errno)));
    }
  }
  AgentListener(const AgentListener&) = delete;
  AgentListener& operator=(const AgentListener&) = delete;
  ~AgentListener() { unlink(path_.c_str()); }

  [[nodiscard]] std::optional<Socket> Accept(int milliseconds) const {
    pollfd wanted{socket_.get(), POLLIN, 0};
    if (poll(&wanted, 1, milliseconds) <= 0) return std::nullopt;
    Socket accepted(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (accepted.Peer() != target_.pid()) return std::nullopt;
    return accepted;
  }

 private:
  const Target& target_;
  std::string path_;
  Socket socket_;
};

void Enter(const Target& target, const std::string& agent) {
  if (target.MappingsOfCLibrary().empty()) {
    throw std::runtime_error("it is linked statically, or not with glibc");
  }
  if (target.MappingsOf(formats::kAgentFile).empty() &&
      access(target.Reach(agent).c_str(), R_OK) != 0) {
    throw std::runtime_error("it does not see " + agent +
                             ". Copy that file to the same path in its container");
  }
  std::string refusals;
  try {
    // JDK 8 does not name its threads.
    const bool is_jvm = target.ThreadNamed("Signal Dispatch") ||
                        target.ThreadNamed("Attach Listener") ||
                        (target.name() == "java" && !target.MappingsOf("libjvm.so").empty());
    // A second copy, from another path, would start a second agent.
    const std::vector<Mapping> loaded = target.MappingsOf(formats::kAgentFile);
    if (is_jvm) {
      EnterJvm(target, loaded.empty() ? agent : formats::kAgentFile);
      return;
    }
  } catch (const std::runtime_error& error) {
    refusals = fmt::format("The JVM's attach mechanism failed: {}. ", error.what());
  }
  try {
    RunShielded([&] {
      EnterByTracing(target, agent);
      return std::string();
    });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format(
        "there is no way in. {}ptrace failed: {}. If you cannot change that, start the process "
        "with LD_PRELOAD={}, which lies dormant until you attach",
        refusals, error.what(), agent));
  }
}

Socket Connect(const Target& target, const std::string& agent) {
  const AgentListener listener(target);
  constexpr int kMostEntries = 3;  // An entry does nothing while the last thread is ending.
  int entries = 0;
  // A thread of the agent's is dormant, or is about to end, or serves another command.
  for (int waits = 0; waits < kMostWaits; ++waits) {
    if (entries < kMostEntries && !target.ThreadNamed(formats::kAgentThreadName)) {
      Enter(target, agent);
      ++entries;
    }
    if (std::optional<Socket> socket = listener.Accept(kMillisecondsOfWait))
      return std::move(*socket);
  }
  throw std::runtime_error(entries != 0 ? "the agent did not answer. The process must be able to "
                                          "start a thread, and to connect to a socket in its /tmp"
                                        : kIsTaken);
}

}  // namespace

AgentLink::AgentLink(const Target& target, const std::string& agent)
    : target_(target), socket_(Connect(target, agent)) {
  if (const std::string version = Ask(AttachRequest::kVersion); version != LEAKGATE_VERSION) {
    throw std::runtime_error("it has the agent of leakgate " + version +
                             " loaded, which stays until it ends. Use that version");
  }
}

std::string AgentLink::Ask(AttachRequest request, std::string_view details) {
  const std::string message = static_cast<char>(request) + std::string(details);
  formats::SendAll(socket_.get(), message.data(), message.size());
  std::string reply;
  while (reply.size() < 2 || reply[reply.size() - 2] != '\0') {
    std::array<char, 16 << 10> piece{};
    const ssize_t size = recv(socket_.get(), piece.data(), piece.size(), 0);
    if (size < 0 && errno == EINTR) continue;
    if (size < 0 && errno == EAGAIN) {
      shutdown(socket_.get(), SHUT_RDWR);  // The late reply must not pass for the next one.
      throw std::runtime_error("the agent did not answer in time");
    }
    if (size <= 0) throw std::runtime_error("it has ended, or has started another program");
    reply.append(piece.data(), size);
  }
  const bool has_failed = reply.back() == formats::kAttachFailure;
  reply.resize(reply.size() - 2);
  if (has_failed) throw std::runtime_error(reply);
  return reply;
}

bool AgentLink::HasEnded() const {
  pollfd wanted{socket_.get(), POLLIN, 0};
  return poll(&wanted, 1, 0) > 0;
}

double AgentLink::CopyProcess() {
  const auto ask_for_copy = [this](const std::vector<std::uint64_t>& words) {
    const std::uint64_t count = words.size();
    std::string details(reinterpret_cast<const char*>(&count), sizeof count);
    details.append(reinterpret_cast<const char*>(words.data()), count * sizeof count);
    socket_.LimitWaits(10);
    Ask(AttachRequest::kCopyStopped, details);
    socket_.LimitWaits(0);
  };
  const auto copy_by_tracing = [&] {
    const std::optional<double> pause = WhileThreadsAreStopped(target_, ask_for_copy);
    return pause ? std::to_string(*pause) : "";
  };
  // ptrace comes first: a signal can make a system call fail with EINTR if it comes just as the
  // thread enters the call.
  std::string pause = RunShielded(copy_by_tracing);
  if (pause.empty()) {
    Ask(AttachRequest::kAllowTracing);
    pause = RunShielded(copy_by_tracing);
  }
  if (!pause.empty()) return std::stod(pause);
  const auto start = std::chrono::steady_clock::now();
  Ask(AttachRequest::kStopAndCopy);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A pointer can be out of sight for a moment, say on its way through a pipe. So a block is lost
// only if a second scan does not reach it either.
double AgentLink::FindLost() {
  double longest_pause = 0;
  for (int scans = 0, failures = 0; scans < 2 && !Ask(AttachRequest::kPrepareScan).empty();) {
    // Meanwhile most of the blocks that were in passing use are freed.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    try {
      longest_pause = std::max(longest_pause, CopyProcess());
    } catch (const std::runtime_error&) {
      // A thread that waits for a disk cannot be stopped until that is over.
      if (++failures == 3 || HasEnded()) throw;
      continue;
    }
    Ask(AttachRequest::kFinishScan);
    ++scans;
  }
  return longest_pause;
}

}  // namespace leakgate::cli
