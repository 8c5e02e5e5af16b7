#pragma once

// Everything that the runtime asks of Linux: each system call, and each file of /proc.
//
// The calls go straight to the kernel, because the C library's wrappers set errno, can be
// cancelled, and are hooked by us and by others. A `long` result is a negative error number on
// failure.

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string_view>

#include "runtime/core/address.hpp"
#include "runtime/platform/system_call.hpp"

namespace leakgate::runtime::kernel {

// Files. Those of memory and descriptors are the thread's, because the process's are empty once
// its first thread has ended.

constexpr const char* kProgramFile = "/proc/self/exe";
constexpr const char* kMapsFile = "/proc/thread-self/maps";
constexpr const char* kDetailedMapsFile = "/proc/thread-self/smaps";
constexpr const char* kMemoryFile = "/proc/thread-self/mem";
constexpr const char* kPageMapFile = "/proc/thread-self/pagemap";
constexpr const char* kTimersFile = "/proc/self/timers";
constexpr const char* kOomScoreFile = "/proc/self/oom_score_adj";
constexpr const char* kTaskFolder = "/proc/self/task/";
constexpr const char* kDescriptorFolder = "/proc/thread-self/fd/";
constexpr const char* kDescriptorInfoFolder = "/proc/thread-self/fdinfo/";

inline long Open(const char* path, int flags) {
  return SystemCall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}
inline long Close(long file) { return SystemCall(SYS_close, file); }
inline long Read(long file, void* buffer, std::size_t bytes) {
  return SystemCall(SYS_read, file, buffer, bytes);
}
inline long ReadAt(long file, void* buffer, std::size_t bytes, std::size_t offset) {
  return SystemCall(SYS_pread64, file, buffer, bytes, offset);
}
inline long ReadEntries(long folder, void* buffer, std::size_t bytes) {
  return SystemCall(SYS_getdents64, folder, buffer, bytes);
}
inline long ReadLink(const char* path, char* buffer, std::size_t bytes) {
  return SystemCall(SYS_readlinkat, AT_FDCWD, path, buffer, bytes);
}
inline long Write(long file, std::string_view text) {
  return SystemCall(SYS_write, file, text.data(), text.size());
}
inline long Write(long file, const iovec* pieces, std::size_t count) {
  return SystemCall(SYS_writev, file, pieces, count);
}
inline long SeekToEnd(long file) { return SystemCall(SYS_lseek, file, 0, SEEK_END); }
inline long Status(long file, struct stat& status) { return SystemCall(SYS_fstat, file, &status); }
inline long Control(long file, unsigned long request, void* argument) {
  return SystemCall(SYS_ioctl, file, request, argument);
}
inline long Access(const char* path) { return SystemCall(SYS_faccessat, AT_FDCWD, path, F_OK); }
inline long Rename(const char* from, const char* to) {
  return SystemCall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
}
inline long Unlink(const char* path) { return SystemCall(SYS_unlinkat, AT_FDCWD, path, 0); }
inline long WorkingDirectory(char* buffer, std::size_t bytes) {
  return SystemCall(SYS_getcwd, buffer, bytes);
}

// Memory. Test the address from Map or Remap with IsSystemError.

inline long Map(Address at, std::size_t bytes, int protection, int flags, long file = -1) {
  return SystemCall(SYS_mmap, at, bytes, protection, flags, file, 0);
}
inline long Remap(Range from, std::size_t bytes, int flags, Address to = 0) {
  return SystemCall(SYS_mremap, from.begin, from.size(), bytes, flags, to);
}
inline long Unmap(Range pages) { return SystemCall(SYS_munmap, pages.begin, pages.size()); }
inline long Unlock(Range pages) { return SystemCall(SYS_munlock, pages.begin, pages.size()); }
inline long Protect(Range pages, int protection) {
  return SystemCall(SYS_mprotect, pages.begin, pages.size(), protection);
}
inline long Advise(Range pages, int advice) {
  return SystemCall(SYS_madvise, pages.begin, pages.size(), advice);
}
// Sets the low bit of one byte for each page that is in memory.
inline long Residence(Address begin, std::size_t bytes, unsigned char* states) {
  return SystemCall(SYS_mincore, begin, bytes, states);
}
inline long SegmentStatus(long segment, shmid_ds& status) {
  return SystemCall(SYS_shmctl, segment, IPC_STAT, &status);
}
inline long MachineMemory(struct sysinfo& machine) { return SystemCall(SYS_sysinfo, &machine); }
// Copies within this process, and fails where a load would fault.
inline long CopyMemory(const iovec* from, const iovec* to, std::size_t pieces) {
  return SystemCall(SYS_process_vm_readv, SystemCall(SYS_gettid), to, pieces, from, pieces, 0);
}
// Whether this thread can read the word at `address`. The request is invalid, but the kernel reads
// the mask first, so the result is EFAULT for an unreadable address and EINVAL otherwise.
inline bool CanLoad(Address address) {
  return SystemCall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(Address)) != -EFAULT;
}

// Threads and time.

inline pid_t ThreadId() { return static_cast<pid_t>(SystemCall(SYS_gettid)); }
inline void Wait(const void* word, std::uint32_t value, const timespec* limit) {
  SystemCall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, limit);
}
inline void Wake(const void* word, int threads) {
  SystemCall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads);
}
inline void Sleep(const timespec& span) { SystemCall(SYS_nanosleep, &span, nullptr); }
inline timespec Time(clockid_t clock) {
  timespec time{};
  SystemCall(SYS_clock_gettime, clock, &time);
  return time;
}

// Processes.

inline pid_t ProcessId() { return static_cast<pid_t>(SystemCall(SYS_getpid)); }
template <typename Argument = int>
long ControlProcess(int option, Argument argument = 0) {
  return SystemCall(SYS_prctl, option, argument);
}
inline long Limit(int resource, const rlimit* wanted, rlimit* old) {
  return SystemCall(SYS_prlimit64, 0, resource, wanted, old);
}
inline long Capabilities(void* header, void* data) { return SystemCall(SYS_capget, header, data); }
// Unlike fork(), this runs no handler of the program's, sends it no SIGCHLD, and shows its wait()
// no child. The descriptors are shared, since copies would keep its connections open.
inline long ForkUnseen() { return SystemCall(SYS_clone, CLONE_FILES | CLONE_UNTRACED, 0, 0, 0, 0); }
inline void Exit(int status) { SystemCall(SYS_exit_group, status); }
inline void Kill(long process) { SystemCall(SYS_kill, process, SIGKILL); }
// The wait status of a child or a traced thread, or -1.
inline int Await(long task) {
  int status = -1;
  while (SystemCall(SYS_wait4, task, &status, __WALL, nullptr) == -EINTR) continue;
  return status;
}
template <typename Data = int>
long Trace(int request, pid_t thread, long address = 0, Data data = 0) {
  return SystemCall(SYS_ptrace, request, thread, address, data);
}

// Signals. The C library's functions would refuse the signal that stops threads.

using SignalSet = std::uint64_t;

struct SignalAction {
  void (*handler)(int, siginfo_t*, void*);
  unsigned long flags;
  Address restorer;
  SignalSet blocked;
};

inline SignalAction ActionOf(int signal) {
  SignalAction action{};
  SystemCall(SYS_rt_sigaction, signal, nullptr, &action, sizeof(SignalSet));
  return action;
}
inline void SetAction(int signal, const SignalAction& action) {
  SystemCall(SYS_rt_sigaction, signal, &action, nullptr, sizeof(SignalSet));
}
// Returns the earlier set.
inline SignalSet BlockSignals(SignalSet blocked) {
  SystemCall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, &blocked, sizeof(SignalSet));
  return blocked;
}
inline SignalSet PendingSignals() {
  SignalSet pending = 0;
  SystemCall(SYS_rt_sigpending, &pending, sizeof(SignalSet));
  return pending;
}
// False unless the signal was pending.
inline bool TakeSignal(int signal, siginfo_t& info) {
  const SignalSet wanted = SignalSet{1} << (signal - 1);
  const timespec no_wait{};
  return SystemCall(SYS_rt_sigtimedwait, &wanted, &info, &no_wait, sizeof(SignalSet)) == signal;
}
inline bool QueueSignal(pid_t thread, int signal, const siginfo_t& info) {
  return SystemCall(SYS_rt_tgsigqueueinfo, ProcessId(), thread, signal, &info) == 0;
}
inline bool SendSignal(pid_t thread, int signal) {
  return SystemCall(SYS_tgkill, ProcessId(), thread, signal) == 0;
}
inline stack_t SignalStack() {
  stack_t stack{};
  SystemCall(SYS_sigaltstack, nullptr, &stack);
  return stack;
}
inline void SetSignalStack(const stack_t& stack) { SystemCall(SYS_sigaltstack, &stack, nullptr); }

}  // namespace leakgate::runtime::kernel
