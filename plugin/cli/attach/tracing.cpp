#include "cli/attach/tracing.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "cli/attach/target_memory.hpp"
#include "cli/attach/tracee.hpp"
#include "cli/proc/proc_files.hpp"
#include "formats/io/attach_protocol.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

// Neither an allocator nor the loader makes these calls while it holds a lock.
constexpr long kEpollPwait2 = 441;
constexpr std::array<long, 16> kWaits{
    SYS_poll,          SYS_ppoll,           SYS_select,          SYS_pselect6,
    SYS_epoll_wait,    SYS_epoll_pwait,     kEpollPwait2,        SYS_accept,
    SYS_accept4,       SYS_nanosleep,       SYS_clock_nanosleep, SYS_pause,
    SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_wait4,           SYS_waitid};
// They may make these, but never block in them.
constexpr std::array<long, 5> kReads{SYS_read, SYS_readv, SYS_recvfrom, SYS_recvmsg,
                                     SYS_restart_syscall};

bool IsSafeWait(long call, std::uint64_t second_argument, bool is_blocked) {
  if (std::count(kWaits.begin(), kWaits.end(), call) != 0) return true;
  // A lock waits with plain FUTEX_WAIT. This is a condition variable, a semaphore or a join.
  const bool awaits_event =
      call == SYS_futex && (second_argument & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
  return is_blocked && (awaits_event || std::count(kReads.begin(), kReads.end(), call) != 0);
}

// Spares the threads that wait elsewhere a needless stop.
bool MayBeInSafeWait(const Target& target, pid_t thread) {
  std::istringstream fields(ReadOrEmpty(target.ProcPath(fmt::format("task/{}/syscall", thread))));
  long call = 0;
  std::uint64_t argument = 0;
  return !(fields >> call >> std::hex >> argument >> argument) || IsSafeWait(call, argument, true);
}

// A fiber's stack may be too small for dlopen, and its bounds are unknown.
bool HasRoomyStack(const Target& target, const user_regs_struct& registers) {
  constexpr std::uint64_t kRoom = 96 << 10;
  for (const Mapping& mapping : MappingsOf(target.pid())) {
    if (registers.rsp < mapping.start || registers.rsp >= mapping.end) continue;
    const bool is_threads_own =
        registers.fs_base > registers.rsp && registers.fs_base < mapping.end;
    return mapping.path == "[stack]" || (is_threads_own && registers.rsp - mapping.start >= kRoom);
  }
  return false;
}

std::string WhyRefused(const Target& target, int error) {
  if (const std::string tracer = target.Status("TracerPid"); !tracer.empty() && tracer != "0") {
    return "process " + tracer + " is tracing it already";
  }
  const std::string scope = PtraceScope();
  if (!scope.empty() && scope != "0" && (scope == "3" || geteuid() != 0)) {
    return "kernel.yama.ptrace_scope is " + scope +
           (scope == "3" ? "" : ". Run the command as root");
  }
  return fmt::format("{}. Run the command as root, and in a container with CAP_SYS_PTRACE",
                     std::strerror(error));
}

void StartAgent(const Target& target, const std::string& agent, const std::vector<Mapping>& libc,
                Tracee& tracee) {
  // mov $SYS_rt_sigreturn, %rax; syscall
  constexpr std::string_view kSigreturn("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", 9);
  std::uint64_t sigreturn = 0;
  for (const Mapping& code : libc) {
    if (!code.executable) continue;
    const std::size_t at = ReadMemory(target, code.start, code.end - code.start).find(kSigreturn);
    if (at != std::string::npos) sigreturn = code.start + at;
  }
  std::uint64_t open = FindExport(target, libc[0], "dlopen");
  if (open == 0) open = FindExport(target, libc[0], "__libc_dlopen_mode");  // Before glibc 2.34.
  if (sigreturn == 0 || open == 0)
    throw std::runtime_error("its C library is not one that is known");

  if (target.MappingsOf(formats::kAgentFile).empty())
    tracee.Call(target, sigreturn, open, agent, RTLD_NOW);
  const std::vector<Mapping> loaded = target.MappingsOf(formats::kAgentFile);
  const std::uint64_t entry = loaded.empty() ? 0 : FindExport(target, loaded[0], "leakgate_attach");
  if (entry == 0) {
    throw std::runtime_error("it could not load " + agent +
                             ". Its user must be able to read that "
                             "file, and its C library must be no older than leakgate's");
  }
  tracee.Call(target, sigreturn, entry);
}

void AddNonzeroWords(std::string_view bytes, std::vector<std::uint64_t>& words) {
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    if (word != 0) words.push_back(word);
  }
}

void AddWordsOf(const Tracee& tracee, const std::vector<Mapping>& libc,
                std::vector<std::uint64_t>& words) {
  const user_regs_struct& registers = tracee.registers();
  // The C library keeps nothing in the red zone or the vector registers across a system call.
  const bool waits = tracee.SystemCall() >= 0 && !libc.empty() &&
                     registers.rip >= libc.front().start && registers.rip < libc.back().end;
  std::vector<std::uint64_t> own;
  AddNonzeroWords({reinterpret_cast<const char*>(&registers), sizeof registers}, own);
  if (!waits) AddNonzeroWords(tracee.ExtendedRegisters(), own);
  words.insert(words.end(),
               {registers.rsp - (waits ? 0 : Tracee::kRedZone), registers.fs_base, own.size()});
  words.insert(words.end(), own.begin(), own.end());
}

// ptrace refuses a thread that has ended and has yet to be reaped.
bool IsZombie(const Target& target, pid_t thread) {
  const std::string stat = ReadOrEmpty(target.ProcPath(fmt::format("task/{}/stat", thread)));
  return stat.empty() ||
         model::StartsWithAny(std::string_view(stat).substr(stat.rfind(')')), {") Z", ") X"});
}

// The threads that have stopped must not wait for one that has not.
class Tracees : public std::map<pid_t, Tracee> {
 public:
  Tracees() = default;
  Tracees(const Tracees&) = delete;
  Tracees& operator=(const Tracees&) = delete;
  ~Tracees() { Release(); }

  void Release() {
    for (auto each = begin(); each != end();) {
      each = each->second.WaitForStop({}) ? erase(each) : std::next(each);
    }
  }
};

}  // namespace

void EnterByTracing(const Target& target, const std::string& agent) {
  if (model::Contains(target.Status("x86_Thread_features"), "shstk")) {
    throw std::runtime_error("it has a shadow stack");
  }
  const std::vector<Mapping> libc = target.MappingsOfCLibrary();
  for (const auto deadline = SteadyClock::now() + 5s; SteadyClock::now() < deadline;
       std::this_thread::sleep_for(1ms)) {
    for (const pid_t thread : ThreadsOf(target.pid())) {
      if (!MayBeInSafeWait(target, thread)) continue;
      Tracee tracee(thread);
      if (tracee.error() != 0 && IsZombie(target, thread)) continue;
      if (tracee.error() != 0) throw std::runtime_error(WhyRefused(target, tracee.error()));
      if (tracee.WaitForStop(deadline) && !tracee.HasSignal() &&
          IsSafeWait(tracee.SystemCall(), tracee.registers().rsi, tracee.WasInterrupted()) &&
          HasRoomyStack(target, tracee.registers())) {
        StartAgent(target, agent, libc, tracee);
        return;
      }
    }
  }
  throw std::runtime_error(
      "for 5 s no thread was waiting in a call such as poll, read or sleep, and to enter elsewhere "
      "could hang it");
}

std::optional<double> WhileThreadsAreStopped(const Target& target, const StoppedWork& work) {
  const std::vector<Mapping> libc = target.MappingsOfCLibrary();
  // Read before the stop, to keep that short.
  std::map<pid_t, std::string> names;
  for (const pid_t thread : ThreadsOf(target.pid())) names[thread] = target.NameOfThread(thread);
  const auto start = SteadyClock::now();
  const auto deadline = start + 1s;
  Tracees tracees;
  // A thread can start another until it has stopped.
  for (bool has_new = true; std::exchange(has_new, false);) {
    for (const pid_t thread : ThreadsOf(target.pid())) {
      if (names.count(thread) == 0) names[thread] = target.NameOfThread(thread);
      // The kernel's own workers for io_uring never stop.
      if (tracees.count(thread) != 0 || names[thread] == formats::kAgentThreadName ||
          model::StartsWith(names[thread], "iou-")) {
        continue;
      }
      has_new = true;
      const Tracee& tracee = tracees.try_emplace(thread, thread).first->second;
      if (tracee.error() != 0 && !IsZombie(target, thread)) return std::nullopt;
    }
    for (auto& [thread, tracee] : tracees) {
      if (tracee.error() == 0 && !tracee.WaitForStop(deadline) && !tracee.has_ended()) {
        throw std::runtime_error(fmt::format("its thread {} did not stop within 1 s", thread));
      }
    }
  }
  std::vector<std::uint64_t> words;
  for (const auto& [thread, tracee] : tracees) {
    if (tracee.is_stopped()) AddWordsOf(tracee, libc, words);
  }
  work(words);
  tracees.Release();
  return std::chrono::duration<double>(SteadyClock::now() - start).count();
}

}  // namespace leakgate::cli
