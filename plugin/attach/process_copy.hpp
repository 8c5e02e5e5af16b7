#pragma once

// Scans a forked copy of the process, which then pauses only for as long as the fork takes.
//
// What was allocated before the attach is unknown, and may hold any pointer. So all memory is a
// root, except the suspects, the unused part of each stack, and the agent's own.

#include <sys/types.h>

#include <cstdint>

#include "runtime/scan/scan.hpp"

namespace leakgate::attach {

// The functions throw std::runtime_error. Only the agent's thread may call them.
class ProcessCopy {
 public:
  // Does all that need not wait for the threads to stop.
  explicit ProcessCopy(runtime::ScanRequest& request);
  ProcessCopy(const ProcessCopy&) = delete;
  ProcessCopy& operator=(const ProcessCopy&) = delete;
  ~ProcessCopy();

  // The command has stopped the other threads, at any point, even inside malloc. `words` are as
  // formats::TracedThread describes. Neither function allocates or throws.
  void StartFromStopped(const runtime::MappedVector<std::uint64_t>& words);
  bool StopAndStart();  // False if a thread has not stopped in time.

  // Waits for the copy, and removes from the request the suspects and values that it has reached.
  void Finish();

 private:
  struct Thread {
    runtime::Address stack_pointer;
    runtime::Address descriptor;
  };
  struct Answer;

  void AddRegisters(runtime::Range words);
  void Fork();
  bool ScanInCopy();
  void ListExcluded(const runtime::MemoryMap& map, runtime::MappedVector<runtime::Range>& excluded);

  runtime::ScanRequest& request_;
  runtime::MappedVector<runtime::Range> uncopied_;
  runtime::MappedVector<Thread> threads_;
  runtime::Range own_stack_;
  std::size_t answer_size_;
  Answer* answer_ = nullptr;  // Shared with the copy.
  long copy_ = 0;             // Its process id, or a negative error number.
};

}  // namespace leakgate::attach
