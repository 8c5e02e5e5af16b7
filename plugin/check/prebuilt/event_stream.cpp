// If the variable GTEST_STREAM_RESULT_TO names a server, GoogleTest connects to it and writes one
// line for each event, before it goes on. Under `leakgate test` these hooks stand in for that
// server, and the lines never reach the kernel.
#include <dlfcn.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdlib>
#include <string>
#include <string_view>

#include "check/inspect/internal_work.hpp"
#include "check/names/stack_names.hpp"
#include "check/prebuilt/googletest_objects.hpp"
#include "check/prebuilt/stream_adapter.hpp"
#include "check/program/program_events.hpp"
#include "check/program/run_log.hpp"
#include "check/program/selection.hpp"
#include "runtime/hooks.hpp"
#include "runtime/process.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

using runtime::NextFunction;

LEAKGATE_NEXT(next_getaddrinfo, getaddrinfo);

constexpr std::string_view kServer = "leakgate.invalid:0";
constexpr std::string_view kHost = kServer.substr(0, kServer.find(':'));
constexpr std::string_view kGreeting = "gtest_streaming_protocol_version=1.0\n";

// Above every limit on descriptors, so no file of the program or of a child can get this number.
constexpr int kStream = INT_MAX;

std::atomic<bool> awaits_greeting{false};
std::atomic<const char*> latest_port{nullptr};
bool has_real_server = true;  // The user has named one, which must get the lines too.
int real_socket = -1;
pid_t streaming_process = 0;

void TakeOverStream(int socket) {
  awaits_greeting.store(false);
  if (!RedirectStream(socket, latest_port.load(), kStream)) {
    FindRunLog();
    LogRunEvent(formats::RunEvent::kFailed, getpid(),
                "its tests cannot be followed, because this build of GoogleTest is not recognised. "
                "Link it with leakgate");
    return;
  }
  streaming_process = getpid();
  real_socket = socket;
  if (!has_real_server) close(socket);
}

void ReceiveEvent(std::string_view line) {
  if (getpid() == streaming_process) {
    const bool begins_run = line == "event=TestProgramStart\n" && !has_adapter;
    if (begins_run && MoveStreamBehindOtherListeners()) return;
    HandleStreamedEvent(line);
  }
  if (has_real_server) send(real_socket, line.data(), line.size(), MSG_NOSIGNAL);
}

bool ObserveWrite(int descriptor, const char* bytes, std::size_t size) {
  if (descriptor == kStream) {
    ReceiveEvent({bytes, size});
    return true;
  }
  if (!awaits_greeting.load() || std::string_view(bytes, size) != kGreeting) return false;
  TakeOverStream(descriptor);
  return !has_real_server;
}

// GoogleTest aborts if it cannot connect, as it would through a program's own mock of one of these.
const char* FunctionThatProgramDefines() {
  const runtime::ModuleId ours = RecordModuleAt(runtime::AddressOf(&ObserveWrite));
  for (const char* function : {"getaddrinfo", "socket", "connect", "write"}) {
    const runtime::Address first = runtime::AddressOf(dlsym(RTLD_DEFAULT, function));
    // A sanitizer passes the call on. A static one shares the program's module.
    const bool is_intercepted = runtime::sanitizer.kind != runtime::Sanitizer::Kind::kNone &&
                                first == runtime::SanitizerSymbols().FindWrapper(function);
    if (RecordModuleAt(first) != ours && !is_intercepted) return function;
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
  if (awaits_greeting.load()) latest_port.store(port);
  if (host != nullptr && host == kHost) return AddressOfNothing(result);
  return next_getaddrinfo.Call<int>(host, port, hints, result);
}

}  // namespace leakgate::check

// The variable is not really set, because a child that lacked these hooks would inherit it.
const char* leakgate::runtime::upcall::ServerForEvents(const char* value) {
  if (!check::IsUnderTestCommand()) return value;
  check::awaits_greeting.store(true);
  write_observer.store(check::ObserveWrite);
  return value != nullptr && *value != '\0' ? value : check::OfferServer();
}
