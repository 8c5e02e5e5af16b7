#include "check/program/snapshots.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

#include "check/inspect/internal_work.hpp"
#include "check/program/run_log.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {
namespace {

using formats::RunEvent;
using runtime::Nanoseconds;

Nanoseconds interval = 0;
int trigger_signal = 0;
std::atomic<pid_t> waiting_thread{0};

void ReportFailure(int error) {
  static std::atomic<bool> reported{false};
  if (reported.exchange(true)) return;
  std::array<char, 64> unknown{};
  LogRunEvent(RunEvent::kFailed, getpid(), "a snapshot could not be written: ",
              strerror_r(error, unknown.data(), unknown.size()));
}

void StartCounting() {
  // A snapshot reports the allocator's footprint, which quarantined blocks would inflate.
  runtime::StopQuarantine();
  const runtime::ScopedRuntime in_runtime;
  const runtime::ScopedLock lock(runtime::LockFor(runtime::LockName::kScan));
  const runtime::StoppedWorld world(runtime::kSecond);
  runtime::StartCountingStacks();
}

sigset_t TriggerSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  if (trigger_signal != 0) sigaddset(&signals, trigger_signal);
  return signals;
}

// Runs on a thread of its own, because a timer signal would make the program's sleep or poll return
// early.
void* WaitForTriggers(void* /*unused*/) {
  constexpr Nanoseconds kLongestWait = 250 * runtime::kMillisecond;
  const InternalWork work;
  pthread_setname_np(pthread_self(), "leakgate");
  waiting_thread.store(runtime::kernel::ThreadId());
  const sigset_t signals = TriggerSignals();
  for (Nanoseconds due = runtime::ReadClock() + interval; !runtime::IsLastThread();) {
    const Nanoseconds left = interval == 0 ? kLongestWait : due - runtime::ReadClock();
    const timespec wait = runtime::ToTimespec(std::clamp<Nanoseconds>(left, 0, kLongestWait));
    if (sigtimedwait(&signals, nullptr, &wait) > 0) TakeSnapshot();
    if (interval == 0 || runtime::ReadClock() < due) continue;
    TakeSnapshot();
    // Ticks that were missed are not made up for.
    due += ((runtime::ReadClock() - due) / interval + 1) * interval;
  }
  return nullptr;
}

void StartWaitingThread() {
  waiting_thread.store(0);
  if (interval == 0 && trigger_signal == 0) return;
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  // The thread inherits the mask.
  sigset_t before;
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, WaitForTriggers, nullptr);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) ReportFailure(error);
}

// Blocks the trigger signal in the program's threads, so that it interrupts none of them. If the
// program unblocks it, the handler forwards it to the waiting thread.
void ReserveSignal() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  action.sa_handler = [](int signal) {
    if (!runtime::kernel::SendSignal(waiting_thread.load(), signal)) runtime::PostponeSnapshot();
  };
  sigaction(trigger_signal, &action, nullptr);
  const sigset_t signals = TriggerSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

void PrepareSnapshots() {
  const char* folder = std::getenv(formats::kSnapshotFolderVariable);
  if (folder == nullptr || !runtime::IsTracking()) return;
  static const auto* prefix =
      new std::string(fmt::format("{}/{:.100}", folder, program_invocation_short_name));
  runtime::snapshot_plan.prefix = prefix->c_str();
  runtime::snapshot_plan.failed = ReportFailure;
  runtime::FindFootprintSource();

  const char* triggers = std::getenv(formats::kSnapshotTriggersVariable);
  if (triggers == nullptr) return;
  runtime::TextCursor words(triggers);
  const auto next_number = [&words] { return runtime::TextCursor(words.Until(' ')).Number(10); };
  runtime::snapshot_plan.every_bytes = next_number();
  interval = static_cast<Nanoseconds>(next_number());
  trigger_signal = static_cast<int>(next_number());
  StartCounting();
  if (trigger_signal != 0) ReserveSignal();
  StartWaitingThread();
}

void ResumeSnapshotsAfterFork() { StartWaitingThread(); }

void EndSnapshots() {
  const runtime::ScopedRuntime in_runtime;
  runtime::CloseSnapshotSeries();
}

bool TakeSnapshot() {
  if (runtime::snapshot_plan.prefix == nullptr || !runtime::IsTracking()) return false;
  if (runtime::this_thread.in_runtime) {
    runtime::PostponeSnapshot();
    return false;
  }
  if (!runtime::IsCountingStacks()) StartCounting();
  const runtime::ScopedRuntime in_runtime;
  return runtime::WriteSnapshot();
}

}  // namespace leakgate::check
