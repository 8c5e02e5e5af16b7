#pragma once

#include <sys/types.h>

#include <cstdint>

#include "runtime/platform/c_library.hpp"
#include "runtime/process/tasks.hpp"

namespace leakgate::runtime {

// The signal that stops a thread. When glibc sends it for its own purposes, our handler calls
// glibc's.
constexpr int kStopSignal = kReservedSignal;
constexpr std::uint64_t kStopSignalBit = std::uint64_t{1} << (kStopSignal - 1);

// Needed before each stop: glibc installs its handler when the first thread starts.
void InstallStopHandler();

// Makes the thread park. If that interrupts the system call in `activity`, the call is made again.
bool SendStopSignal(pid_t tid, const TaskActivity& activity);

}  // namespace leakgate::runtime
