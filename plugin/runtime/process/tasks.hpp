#pragma once

// What the kernel says about this process's threads.

#include <sys/types.h>

#include <array>
#include <cstdint>

#include "runtime/base/clock.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/core/address.hpp"

namespace leakgate::runtime {

// Lists a /proc directory whose entries are numbers, in sorted order. False if it cannot be read.
bool ListNumberedEntries(const char* folder, MappedVector<int>& numbers);

// Call it before the program can have started a thread. Any other task by then is an emulator's,
// such as qemu-user's, and ListTasks leaves it out.
void NoteEmulatorTasks();
// Under an emulator, /proc shows the emulator's registers, and not the program's.
bool IsEmulated();
bool ListTasks(MappedVector<pid_t>& tids);

struct TaskActivity {
  enum class State : std::uint8_t { kUnknown, kRunning, kBlocked };
  static constexpr long kNoSystemCall = -1;

  State state = State::kUnknown;
  // The rest is set for a blocked task.
  long system_call = kNoSystemCall;
  std::array<Address, 6> arguments{};
  Address stack_pointer = 0;
  Address program_counter = 0;
};

TaskActivity ReadTaskActivity(pid_t tid);

using TaskName = std::array<char, 16>;

struct TaskStatus {
  bool runs_user_code = false;  // False once it has ended, and for the kernel's io_uring workers.
  std::uint64_t blocked_signals = 0;
  TaskName name{};
};

TaskStatus ReadTaskStatus(pid_t tid);

bool TaskExists(pid_t tid);
// After main has called pthread_exit, the process ends with its last thread. A thread of leakgate's
// must not keep it alive.
bool IsLastThread();
Nanoseconds TaskCpuTime(pid_t tid);
// Only the time outside the kernel. It moves in ticks of up to 10 ms.
Nanoseconds TaskUserTime(pid_t tid);

}  // namespace leakgate::runtime
