#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <string>
#include <utility>

namespace leakgate::cli {

// A Unix stream socket. Failures leave their cause in errno.
class Socket {
 public:
  explicit Socket(int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0))
      : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Socket& operator=(Socket&&) = delete;
  ~Socket() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int get() const { return descriptor_; }
  [[nodiscard]] bool Connect(const std::string& path) const { return Call(connect, path); }
  [[nodiscard]] bool Bind(const std::string& path) const { return Call(bind, path); }

  // The process at the other end, or 0.
  [[nodiscard]] pid_t Peer() const {
    ucred peer{};
    socklen_t size = sizeof peer;
    getsockopt(descriptor_, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer.pid;
  }

  // 0 waits for ever.
  void LimitWaits(time_t seconds) const {
    const timeval limit{seconds, 0};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
      setsockopt(descriptor_, SOL_SOCKET, option, &limit, sizeof limit);
    }
  }

 private:
  bool Call(int (*function)(int, const sockaddr*, socklen_t), const std::string& path) const {
    sockaddr_un address{AF_UNIX, {}};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return function(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  }

  int descriptor_;
};

}  // namespace leakgate::cli
