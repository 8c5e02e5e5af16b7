#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "cli/attach/target.hpp"

namespace leakgate::cli {

// One thread of an x86-64 process under ptrace. The destructor lets it go on as if it had never
// been stopped: a system call that the stop has interrupted is made again.
class Tracee {
 public:
  using Deadline = std::chrono::steady_clock::time_point;
  // The bytes below the stack pointer that a function may use.
  static constexpr std::uint64_t kRedZone = 128;

  // Asks the thread to stop. If `error` is not 0, that has failed.
  explicit Tracee(pid_t thread);
  Tracee(const Tracee&) = delete;
  Tracee& operator=(const Tracee&) = delete;
  ~Tracee();

  [[nodiscard]] int error() const { return error_; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }
  // False if the thread has ended, or has not stopped in time.
  bool WaitForStop(Deadline deadline);

  // The rest is for a stopped thread.
  [[nodiscard]] const user_regs_struct& registers() const { return registers_; }
  [[nodiscard]] std::string ExtendedRegisters() const;  // As XSAVE stores them.
  [[nodiscard]] long SystemCall() const {
    return static_cast<long>(registers_.orig_rax);
  }  // Or -1.
  [[nodiscard]] bool WasInterrupted() const;
  [[nodiscard]] bool HasSignal() const { return signal_ != 0; }

  // Runs function(text, number) on the thread, which must be in a system call. `sigreturn` is the
  // address of code that makes the system call rt_sigreturn. Throws std::runtime_error.
  void Call(const Target& target, std::uint64_t sigreturn, std::uint64_t function,
            const std::string& text = {}, std::uint64_t number = 0);

 private:
  std::optional<int> Wait(Deadline deadline);
  [[nodiscard]] user_regs_struct Rewound(bool keeps_time_left) const;
  std::uint64_t PushSignalFrame(const Target& target, std::uint64_t below,
                                std::uint64_t sigreturn) const;

  pid_t thread_;
  int error_ = 0;
  bool has_ended_ = false;
  bool is_stopped_ = false;
  bool has_handled_signal_ = false;
  int signal_ = 0;  // That the thread was about to get.
  user_regs_struct registers_{};
};

}  // namespace leakgate::cli
