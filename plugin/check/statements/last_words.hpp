#pragma once

#include <csignal>
#include <string>

#include "runtime/record.hpp"

namespace leakgate::check {

// While one lives, a crash, an abort or an exit that follows the injected failure first prints the
// message. The program's own signal handlers run afterwards.
class LastWords {
 public:
  LastWords(std::string message, const runtime::InjectedFailure& failure);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();

 private:
  static void Say();
  static void OnSignal(int signal, siginfo_t* info, void* context);

  std::string message_;
  const runtime::InjectedFailure& failure_;
};

}  // namespace leakgate::check
