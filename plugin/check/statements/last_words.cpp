#include "check/statements/last_words.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

constexpr std::array kFatalSignals{SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

// Signal handlers belong to the process, so only one object at a time has them.
std::atomic<const LastWords*> speaker{nullptr};
std::atomic<bool> has_spoken{false};
std::array<struct sigaction, NSIG> programs_actions;

// A JVM handles faults as a matter of course, and ends a real crash with abort.
bool IsWatched(int signal) { return signal == SIGABRT || !runtime::settings.beside_jvm.load(); }

}  // namespace

void LastWords::Say() {
  const LastWords* words = speaker.load();
  if (words == nullptr || !words->failure_.has_happened() || has_spoken.exchange(true)) return;
  runtime::kernel::Write(STDERR_FILENO, words->message_);
}

void LastWords::OnSignal(int signal, siginfo_t* info, void* /*context*/) {
  Say();
  sigaction(signal, &programs_actions.at(signal), nullptr);
  // A fault happens again when this returns. Any other signal has to be sent again.
  if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
}

LastWords::LastWords(std::string message, const runtime::InjectedFailure& failure)
    : message_(std::move(message)), failure_(failure) {
  if (const LastWords* none = nullptr; !speaker.compare_exchange_strong(none, this)) return;
  has_spoken.store(false);
  [[maybe_unused]] static const int registered = std::atexit(Say);
  struct sigaction action {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kFatalSignals) {
    if (IsWatched(signal)) sigaction(signal, &action, &programs_actions.at(signal));
  }
}

LastWords::~LastWords() {
  if (speaker.load() != this) return;
  for (const int signal : kFatalSignals) {
    // The statement may have installed a handler of its own meanwhile.
    struct sigaction now {};
    sigaction(signal, nullptr, &now);
    if (now.sa_sigaction == OnSignal) sigaction(signal, &programs_actions.at(signal), nullptr);
  }
  speaker.store(nullptr);
}

}  // namespace leakgate::check
