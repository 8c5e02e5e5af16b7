// The agent's entry points, and its one thread, which serves `leakgate attach`. The thread ends
// with the connection, unless the agent is preloaded: then it lies dormant and looks for the next.

#include <linux/capability.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "attach/own_pages.hpp"
#include "attach/recording.hpp"
#include "check/inspect/internal_work.hpp"
#include "formats/io/attach_protocol.hpp"
#include "runtime/accounting/snapshot.hpp"
#include "runtime/process/tasks.hpp"

namespace leakgate::attach {
namespace {

using formats::AttachRequest;

bool is_preloaded = false;
std::atomic<bool> has_thread{false};
std::atomic<int> connection{-1};

// The kernel's rule for ptrace: root, or the same user if the process has no privilege of its own.
bool CouldDebugUs(const ucred& peer) {
  if (peer.uid == 0) return true;
  std::array<uid_t, 3> users{};
  std::array<gid_t, 3> groups{};
  getresuid(users.data(), &users[1], &users[2]);
  getresgid(groups.data(), &groups[1], &groups[2]);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> capabilities{};
  runtime::kernel::Capabilities(&header, capabilities.data());
  return users == std::array{peer.uid, peer.uid, peer.uid} &&
         groups == std::array{peer.gid, peer.gid, peer.gid} && prctl(PR_GET_DUMPABLE) == 1 &&
         (capabilities[0].permitted | capabilities[1].permitted) == 0;
}

class Server {
 public:
  explicit Server(int socket) : socket_(socket) {
    socklen_t size = sizeof peer_;
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer_, &size);
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    if (allows_tracing_) prctl(PR_SET_PTRACER, 0);
  }

  void Serve() {
    if (!CouldDebugUs(peer_)) {
      Reply("only a user who could debug it may attach. Run the command as root",
            formats::kAttachFailure);
      return;
    }
    for (auto request = AttachRequest::kVersion;
         formats::ReceiveAll(socket_, &request, sizeof request);) {
      try {
        Reply(Handle(request), formats::kAttachSuccess);
      } catch (const std::exception& error) {
        Reply(error.what(), formats::kAttachFailure);
      }
    }
  }

 private:
  void Reply(std::string_view text, char status) const {
    const std::array ending{'\0', status};
    formats::SendAll(socket_, text.data(), text.size());
    formats::SendAll(socket_, ending.data(), ending.size());
  }

  Recording& recording() {
    if (!recording_) throw std::runtime_error("no recording has started");
    return *recording_;
  }

  // An empty string does not allocate, which matters while threads are stopped.
  std::string Handle(AttachRequest request) {
    switch (request) {
      case AttachRequest::kVersion:
        return LEAKGATE_VERSION;
      case AttachRequest::kStart:
        recording_.emplace().Start();
        break;
      case AttachRequest::kAllowTracing:
        allows_tracing_ = peer_.pid != 0 && prctl(PR_SET_PTRACER, peer_.pid) == 0;
        break;
      case AttachRequest::kPrepareScan:
        return recording().PrepareScan() ? "ready" : "";
      case AttachRequest::kCopyStopped:
        CopyStopped();
        break;
      case AttachRequest::kStopAndCopy:
        if (!recording().copy().StopAndStart())
          throw std::runtime_error("a thread did not stop within 1 s");
        break;
      case AttachRequest::kFinishScan:
        recording().FinishScan();
        break;
      case AttachRequest::kListAll:
        List(Recording::Selection::kAll);
        break;
      case AttachRequest::kListLost:
        List(Recording::Selection::kLost);
        break;
      case AttachRequest::kListHeld:
        List(Recording::Selection::kHeld);
        break;
      case AttachRequest::kListWarnings:
        return recording().Warnings();
      case AttachRequest::kDetach:
        recording_.reset();
        break;
    }
    return {};
  }

  void CopyStopped() {
    std::uint64_t count = 0;
    runtime::MappedVector<std::uint64_t> words;
    if (formats::ReceiveAll(socket_, &count, sizeof count) && words.Resize(count) &&
        formats::ReceiveAll(socket_, words.begin(), count * sizeof count)) {
      recording().copy().StartFromStopped(words);
    }
  }

  void List(Recording::Selection selection) {
    runtime::MappedVector<runtime::StackCount> counts;
    recording().Count(selection, counts);
    runtime::WriteProfile(socket_, counts, std::nullopt);
  }

  int socket_;
  ucred peer_{0, ~uid_t{0}, ~gid_t{0}};
  bool allows_tracing_ = false;
  std::optional<Recording> recording_;
};

void ServeIfCalled() {
  sockaddr_un address{AF_UNIX, {}};
  formats::AttachSocketPath(getpid()).copy(address.sun_path, sizeof address.sun_path - 1);
  // A dormant agent opens nothing, since a daemon may close every descriptor as it starts.
  if (access(address.sun_path, F_OK) != 0) return;
  const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket < 0) return;
  connection.store(socket);
  if (connect(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    Server(socket).Serve();
  }
  close(connection.exchange(-1));
}

void* RunAgent(void* /*unused*/) {
  const check::InternalWork work;
  ServeIfCalled();
  while (is_preloaded && !runtime::IsLastThread()) {
    runtime::Sleep(250 * runtime::kMillisecond);
    ServeIfCalled();
  }
  has_thread.store(false);
  return nullptr;
}

void StartAgent() {
  if (has_thread.exchange(true)) return;
  // The thread inherits the mask, and so takes none of the program's signals.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, RunAgent, nullptr) == 0) {
    pthread_setname_np(thread, formats::kAgentThreadName);
    pthread_detach(thread);
  } else {
    has_thread.store(false);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void RestartInChild() {
  AbandonRecording();
  if (const int socket = connection.exchange(-1); socket >= 0) close(socket);
  has_thread.store(false);
  if (is_preloaded) StartAgent();
}

__attribute__((constructor)) void PrepareAgent() {
  WatchOwnPages();
  pthread_atfork(nullptr, nullptr, RestartInChild);
  const char* preloaded = std::getenv("LD_PRELOAD");
  is_preloaded = preloaded != nullptr && std::strstr(preloaded, formats::kAgentFile) != nullptr;
  if (is_preloaded) StartAgent();
}

}  // namespace
}  // namespace leakgate::attach

// NOLINTBEGIN(readability-identifier-naming): the command and the JVM look these names up.
struct JavaVM_;

extern "C" __attribute__((visibility("default"))) void leakgate_attach() {
  leakgate::attach::StartAgent();
}

extern "C" __attribute__((visibility("default"))) int Agent_OnAttach(JavaVM_* /*vm*/,
                                                                     char* /*options*/,
                                                                     void* /*reserved*/) {
  leakgate::attach::StartAgent();
  return 0;
}
// NOLINTEND(readability-identifier-naming)
