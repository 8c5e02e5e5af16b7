#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "attach/process_copy.hpp"
#include "runtime/accounting/stack_counts.hpp"

namespace leakgate::attach {

// One attach, from hooking the process to leaving it as it was. The functions throw
// std::runtime_error.
class Recording {
 public:
  enum class Selection : std::uint8_t { kAll, kLost, kHeld };

  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  void Start();

  // The first call ends the recording of new blocks, and makes suspects of those that are left.
  // Frees are still seen. Each scan then removes the suspects that it reaches. False if none is
  // left.
  bool PrepareScan();
  ProcessCopy& copy();
  void FinishScan();

  // The blocks and JNI resources from this recording that are still outstanding, by stack.
  void Count(Selection selection, runtime::MappedVector<runtime::StackCount>& counts) const;
  [[nodiscard]] std::string Warnings() const;

 private:
  void ListSuspects();

  std::string jvm_problem_;
  bool has_suspects_ = false;
  runtime::ScanRequest request_;
  std::optional<ProcessCopy> copy_;
};

// For the child of a fork, which has no agent thread.
void AbandonRecording();

}  // namespace leakgate::attach
