// Drives the ProgramCheck from the process's events: the start of main, fork, exec and exit.
#include "check/program/program_events.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <utility>

#include "check/children/child_settings.hpp"
#include "check/children/child_variables.hpp"
#include "check/children/death_test.hpp"
#include "check/inspect/internal_work.hpp"
#include "check/program/program_check.hpp"
#include "check/program/roomy_stack.hpp"
#include "check/program/run_log.hpp"
#include "check/program/selection.hpp"
#include "check/program/snapshots.hpp"
#include "runtime/hooks.hpp"
#include "runtime/process.hpp"
#include "runtime/scan.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

using formats::RunEvent;
using runtime::ProgramCall;

enum class Stage : std::uint8_t { kOver, kBeforeMain, kChecking, kAboutToBeReplaced };

// Guarded by the session's mutex.
Stage stage = Stage::kOver;
ProgramCheck* program = nullptr;
bool has_listener = false;
bool checks_forks_of_tests = false;

// The process that is being checked. It differs from getpid() in the child of a vfork, or of a fork
// that FollowFork had to give up on.
std::atomic<pid_t> owner{0};
const void* exit_function = nullptr;
const void* quick_exit_function = nullptr;

// True in a signal handler that has interrupted the allocator or the check. No check is safe then.
bool HasInterruptedUs() {
  return runtime::this_thread.in_runtime || runtime::this_thread.internal_depth != 0;
}

template <typename Action>
bool Attempt(Action action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    LogRunEvent(RunEvent::kFailed, getpid(), error.what());
    stage = Stage::kOver;
    return false;
  }
}

// Calls action(frame) if that is safe. Otherwise the report stays unfinished, which `leakgate run`
// tells the user.
template <typename Action>
void Handle(const void* frame, Action action) {
  if (owner.load() != getpid() || HasInterruptedUs()) return;
  const InternalWork work;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  {
    const std::scoped_lock lock(Session::Get().mutex());
    if (stage != Stage::kOver) {
      CallOnRoomyStack(frame, [&](const void* used) { Attempt([&] { action(used); }); });
    }
  }
  pthread_setcancelstate(cancel_state, nullptr);
}

void Begin() {
  if (stage != Stage::kBeforeMain) return;
  if (Attempt([] { program = new ProgramCheck(Session::Get()); })) {
    stage = Stage::kChecking;
  } else if (IsFirstInRun() && !IsUnderChildrenOption()) {
    _exit(2);  // Fail now, not after hours. `leakgate run` prints the cause.
  }
}

void FinishCheck(const void* frame) {
  Begin();
  if (stage == Stage::kChecking) program->Finish(frame);
  stage = Stage::kOver;
}

void End(const void* frame) {
  EndProgramCheck(frame);
  if (owner.load() == getpid() && !HasInterruptedUs()) EndSnapshots();
}

void SetRoot(void (*change)(runtime::Range), const ProgramCall* call) {
  const runtime::ScopedRuntime in_runtime;
  if (call != nullptr) change(runtime::RangeOf(*call));
}

void BeforeReplacement(const ProgramCall* call, const void* frame) {
  Handle(frame, [call](const void* used) {
    if (stage != Stage::kChecking) return;
    // Make exec's arguments a root: the caller may have no other pointer to them.
    SetRoot(runtime::DeclareRoot, call);
    program->FinishForNow(used);
    SetRoot(runtime::WithdrawRoot, call);
    stage = Stage::kAboutToBeReplaced;
  });
  if (call != nullptr) {
    LogRunEvent(RunEvent::kExecutes, getpid(), call->path == nullptr ? "" : call->path);
  }
}

void AfterFailedReplacement(const ProgramCall* call) {
  if (call != nullptr) LogRunEvent(RunEvent::kExecFailed, getpid());
  Handle(nullptr, [](const void*) {
    if (stage != Stage::kAboutToBeReplaced) return;
    program->CarryOn();
    stage = Stage::kChecking;
  });
}

// A death test's child is meant to die, so neither it nor what it starts is a test's finding.
void LeaveDeathTestAlone() {
  if (!has_listener || HasInterruptedUs() || !IsUnderChildrenOption()) return;
  const InternalWork work;
  const std::unique_lock lock(Session::Get().mutex(), std::try_to_lock);
  if (!lock.owns_lock() || !IsForkOfDeathTest(Session::Get().inspector().names)) return;
  checks_forks_of_tests = false;
  SwitchRunLog(nullptr);
  LeaveRun();
}

void FollowFork() {
  LeaveDeathTestAlone();
  if (stage != Stage::kOver || checks_forks_of_tests) {
    LogRunEvent(RunEvent::kForked, getpid(), program_invocation_short_name);
  }
  if (HasInterruptedUs()) return;
  const InternalWork work;
  ResumeSnapshotsAfterFork();
  // If the mutex is locked, the thread that held it does not exist in the child, and may have left
  // the session half changed.
  const std::unique_lock lock(Session::Get().mutex(), std::try_to_lock);
  if (!lock.owns_lock()) return;
  const bool takes_over =
      std::exchange(checks_forks_of_tests, false) && Session::Get().is_checking();
  if (stage == Stage::kOver && !takes_over) return;
  owner.store(getpid());
  if (stage == Stage::kBeforeMain) return;
  stage = Stage::kChecking;
  CallOnRoomyStack(nullptr, [takes_over](const void*) {
    Attempt([takes_over] {
      if (takes_over) program = new ProgramCheck(Session::Get(), ProgramCheck::ChildOfListener{});
      program->RestartInChild();
    });
  });
}

// Checks from inside `function`, which is exit or quick_exit. Its frames are not scanned, because
// their unused slots hold stale pointers from main.
void EndInside(const void* function) {
  const void* frame = runtime::FrameOf(function);
  End(frame != nullptr ? frame : __builtin_frame_address(0));
}

constexpr runtime::LifetimeObserver kObserver{
    [] { Handle(nullptr, [](const void*) { Begin(); }); },
    [] { EndInside(exit_function); },
    End,
    BeforeReplacement,
    AfterFailedReplacement,
    [](pid_t child, const char* path) { LogRunEvent(RunEvent::kExecutes, child, path); },
    VariablesForNamedChild,
};

void Observe() {
  if (runtime::lifetime_observer != nullptr) return;
  owner.store(getpid());
  exit_function = dlsym(RTLD_NEXT, "exit");
  quick_exit_function = dlsym(RTLD_NEXT, "quick_exit");
  runtime::lifetime_observer = &kObserver;
  static_cast<void>(std::at_quick_exit([] { EndInside(quick_exit_function); }));
  pthread_atfork(nullptr, nullptr, FollowFork);
}

__attribute__((constructor)) void ObserveIfAsked() {
  const InternalWork work;
  // A death test's child is meant to die, and LeakSanitizer must not change its exit status.
  if (runtime::sanitizer.is_joined && IsExecutedForDeathTest()) runtime::SupersedeLeakSanitizer();
  if (!FindRunLog()) return;
  Selection selection{false, {}};
  Attempt([&selection] { selection = SelectThisProcess(); });
  LogRunEvent(selection.is_checked ? RunEvent::kLoaded : RunEvent::kPassedOver, getpid(),
              program_invocation_short_name);
  if (!selection.ctest_name.empty())
    LogRunEvent(RunEvent::kInCTest, getpid(), selection.ctest_name);
  Session::Get().inspector().ctest_name = selection.ctest_name;
  if (selection.is_checked) stage = Stage::kBeforeMain;
  Observe();
  if (!IsUnderChildrenOption()) PrepareSnapshots();
}

}  // namespace

void EndProgramCheck(const void* frame) { Handle(frame, FinishCheck); }

void YieldToListener() {
  if (RunLogPath().empty() || std::exchange(has_listener, true)) return;
  stage = Stage::kOver;
  LogRunEvent(RunEvent::kHasListener, getpid());
  if (program != nullptr) program->Abandon();
  // Only `leakgate run` checks a test's children without the option `children`.
  checks_forks_of_tests = !IsUnderTestCommand() && !IsUnderChildrenOption();
  if (checks_forks_of_tests) return;
  SwitchRunLog(nullptr);
  LeaveCTestTest();
}

void FollowChildren() {
  const Options& options = Session::Get().inspector().options;
  if (!Session::Get().is_checking() || options.children.empty()) return;
  has_listener = true;
  checks_forks_of_tests = ChecksForks(options);
  SwitchRunLog(std::getenv(formats::kRunLogVariable));  // The session changes it in place.
  Observe();
}

}  // namespace leakgate::check
