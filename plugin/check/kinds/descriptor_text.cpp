#include "check/kinds/descriptor_text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstring>

#include "formats/io/this_process.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

int SocketOption(int descriptor, int option) {
  int value = 0;
  socklen_t size = sizeof(value);
  getsockopt(descriptor, SOL_SOCKET, option, &value, &size);
  return value;
}

// Empty if that end has no address. `ask` is getsockname or getpeername.
std::string SocketAddress(int descriptor, decltype(&getsockname) ask) {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  if (ask(descriptor, address, &size) != 0) return {};
  if (storage.ss_family == AF_UNIX) {
    sockaddr_un local{};
    std::memcpy(&local, &storage, sizeof(local));
    return {local.sun_path, strnlen(local.sun_path, sizeof(local.sun_path))};
  }
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0 ||
      port[0] == '0') {
    return {};
  }
  return storage.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                       : fmt::format("{}:{}", host.data(), port.data());
}

std::string DescribeSocket(int descriptor) {
  const int family = SocketOption(descriptor, SO_DOMAIN);
  const int protocol = SocketOption(descriptor, SO_PROTOCOL);
  const bool internet = family == AF_INET || family == AF_INET6;
  std::string text = "a socket";
  if (family == AF_UNIX) text = "a Unix socket";
  if (internet && protocol == IPPROTO_TCP) text = "a TCP socket";
  if (internet && protocol == IPPROTO_UDP) text = "a UDP socket";

  if (const std::string peer = SocketAddress(descriptor, getpeername); !peer.empty()) {
    return text + " connected to " + peer;
  }
  const std::string own = SocketAddress(descriptor, getsockname);
  if (own.empty()) return text;
  const bool listens = SocketOption(descriptor, SO_ACCEPTCONN) != 0;
  return text + (listens ? " listening on " : " bound to ") + own;
}

}  // namespace

std::string DescribeDescriptor(int descriptor) {
  const std::string link = formats::TargetOfDescriptor(descriptor);
  if (link.empty()) return "unknown";
  const std::string_view target = link;
  if (model::StartsWith(target, "socket:")) return DescribeSocket(descriptor);
  if (model::StartsWith(target, "pipe:")) {
    const bool reads = (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY;
    return fmt::format("the {} end of a pipe", reads ? "read" : "write");
  }
  if (!model::StartsWith(target, "anon_inode:")) return std::string(target);
  const std::string_view name = model::WithoutPrefix(target, {"anon_inode:[", "anon_inode:"});
  return fmt::format("of the type {}", name.substr(0, name.find(']')));
}

}  // namespace leakgate::check
