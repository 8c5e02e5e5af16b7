// If the variable GTEST_STREAM_RESULT_TO names a server, GoogleTest connects to it and writes one
// line for each event, before it goes on. Under `leakgate test` these hooks stand in for that
// server. The socket is connected to nothing, and the lines never reach the kernel.
#include <dlfcn.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <string>
#include <string_view>

#include "check/inspect/internal_work.hpp"
#include "check/names/stack_names.hpp"
#include "check/prebuilt/googletest_objects.hpp"
#include "check/prebuilt/stream_adapter.hpp"
#include "check/program/run_log.hpp"
#include "check/program/selection.hpp"
#include "model/values/text.hpp"
#include "runtime/core/upcalls.hpp"
#include "runtime/hooks/hook.hpp"
#include "runtime/hooks/write_observer.hpp"

namespace leakgate::check {
namespace {

using runtime::NextFunction;

LEAKGATE_NEXT(next_getaddrinfo, getaddrinfo);

constexpr std::string_view kServer = "leakgate.invalid:0";
constexpr std::string_view kHost = kServer.substr(0, kServer.find(':'));
constexpr std::string_view kGreeting = "gtest_streaming_protocol_version=1.0\n";

std::atomic<int> stream{-1};
bool has_real_server = true;  // The user has named one, which must get the lines too.

bool ObserveWrite(int descriptor, const char* bytes, std::size_t size) {
  const std::string_view line(bytes, size);
  if (stream.load() < 0 && line == kGreeting) {
    stream.store(descriptor);
    if (!has_real_server) KeepStreamOpen(descriptor);
    return !has_real_server;
  }
  // A test may have closed the socket, and its number may now be another file's.
  if (descriptor != stream.load() || !model::StartsWith(line, "event=")) return false;
  HandleStreamedEvent(line);
  return !has_real_server;
}

// GoogleTest aborts if it cannot connect, as it would through a program's own mock of one of these.
const char* FunctionThatProgramDefines() {
  const runtime::ModuleId ours = RecordModuleAt(runtime::AddressOf(&ObserveWrite));
  for (const char* function : {"getaddrinfo", "socket", "connect", "write"}) {
    if (RecordModuleAt(runtime::AddressOf(dlsym(RTLD_DEFAULT, function))) != ours) return function;
  }
  return nullptr;
}

const char* OfferServer() {
  const InternalWork work;
  if (const char* function = FunctionThatProgramDefines()) {
    FindRunLog();
    LogRunEvent(formats::RunEvent::kFailed, getpid(),
                std::string("its tests cannot be followed, because it has its own ") + function,
                ", from a mock or a sanitizer. Link it with leakgate, or leave it out");
    return nullptr;
  }
  return kServer.data();
}

// Connecting a datagram socket to AF_UNSPEC succeeds, and connects it to nothing.
int AddressOfNothing(addrinfo** result) {
  static sockaddr nothing{AF_UNSPEC, {}};
  auto* address = static_cast<addrinfo*>(std::calloc(1, sizeof(addrinfo)));  // For freeaddrinfo.
  if (address == nullptr) return EAI_MEMORY;
  address->ai_family = AF_UNIX;
  address->ai_socktype = SOCK_DGRAM | SOCK_CLOEXEC;
  address->ai_addr = &nothing;
  address->ai_addrlen = sizeof nothing;
  has_real_server = false;
  *result = address;
  return 0;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage)
LEAKGATE_HOOK(getaddrinfo, int, GetAddresses,
              (const char* host, const char* port, const addrinfo* hints, addrinfo** result)) {
  runtime::EnsureStarted();
  if (host != nullptr && host == kHost) return AddressOfNothing(result);
  return next_getaddrinfo.Call<int>(host, port, hints, result);
}

}  // namespace leakgate::check

// The variable is not really set, because a child that lacked these hooks would inherit it.
const char* leakgate::runtime::upcall::ServerForEvents(const char* value) {
  if (!check::IsUnderTestCommand()) return value;
  write_observer.store(check::ObserveWrite);
  return value != nullptr && *value != '\0' ? value : check::OfferServer();
}
