#pragma once

#include <sys/types.h>

#include <array>

namespace leakgate::runtime {

// The arguments of a call that starts a program.
struct ProgramCall {
  const char* path;
  char* const* arguments;
  char* const* environment;
};

// Entries for an environment, as NAME=VALUE. The unused ones are null.
using Variables = std::array<char*, 3>;

// Callbacks for main, exit, exec and spawn. All but the first two can be called in a signal handler
// or in the child of a vfork. `frame` is as in ScanRequest::own_frame.
struct LifetimeObserver {
  void (*main_starts)();
  void (*exit_handlers_ran)();  // The program's handlers. Its libraries' run afterwards.
  void (*ends_abruptly)(const void* frame);
  // Before exec or daemon. `call` is null for daemon, which ends the process inside the C library,
  // where no hook sees it.
  void (*may_be_replaced)(const ProgramCall* call, const void* frame);
  void (*carries_on)(const ProgramCall* call);
  void (*spawned)(pid_t child, const char* path);
  Variables (*variables_to_add)(const ProgramCall& call);
};

// Set, if at all, by a constructor of this library or before the first test.
inline const LifetimeObserver* lifetime_observer = nullptr;

// Callbacks for a program whose tests are checked. Each may be null.
struct ExitObserver {
  // Before _exit, which may be in a signal handler or in the child of a vfork. Gives the status.
  int (*exits_at_once)(int status);
  void (*libraries_finished)(int status);  // Their static objects are gone too.
};

inline ExitObserver exit_observer{};

}  // namespace leakgate::runtime
