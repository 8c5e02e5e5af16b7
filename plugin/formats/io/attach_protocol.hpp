#pragma once

// How `leakgate attach` and its agent talk. The command listens on a socket that only the process's
// user can open, and the agent connects. Each request gets one reply. When the connection ends, for
// whatever reason, the agent detaches. Both ends come from one build, so this is no stored format.

#include <sys/socket.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>

namespace leakgate::formats {

constexpr const char* kAgentFile = "libleakgate-agent.so";
constexpr const char* kAgentThreadName = "leakgate-agent";

// Both the path and the process id are as the process itself sees them.
inline std::string AttachSocketPath(long pid) { return "/tmp/.leakgate_pid" + std::to_string(pid); }

// A request is one byte.
enum class AttachRequest : char {
  kVersion = 'V',
  kStart = 'S',
  kAllowTracing = 'A',  // Lets the command use ptrace where Yama would refuse it.
  // Ends the recording of new blocks. The reply is empty if nothing is left that could be lost.
  kPrepareScan = 'P',
  // The command has stopped the threads. A count and that many words follow: see TracedThread.
  kCopyStopped = 'C',
  kStopAndCopy = 'X',  // The agent stops them itself.
  kFinishScan = 'F',
  // These three reply with a snapshot.
  kListAll = 'N',
  kListLost = 'L',
  kListHeld = 'H',
  kListWarnings = 'W',  // One to a line.
  kDetach = 'D',
};

// A reply is a text, a zero byte, and one of these. After a failure, the text gives the cause.
constexpr char kAttachSuccess = '+';
constexpr char kAttachFailure = '-';

// The words of one stopped thread: this header, and then the values of its registers.
struct TracedThread {
  std::uint64_t lowest_used;  // Of its stack.
  std::uint64_t descriptor;   // Its pthread_t.
  std::uint64_t registers;
};

// These do not allocate. False if the connection has ended or timed out.
inline bool SendAll(int socket, const void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        send(socket, static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) done += count;
  }
  return true;
}

inline bool ReceiveAll(int socket, void* bytes, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = recv(socket, static_cast<char*>(bytes) + done, size - done, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

}  // namespace leakgate::formats
