#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "check/statements/last_words.hpp"
#include "check/statements/no_leaks.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {

// EXPECT_NO_LEAKS_ON_OOM. The first run counts the statement's allocations by stack. Each later run
// makes one of them fail, and is checked for lost blocks.
class OomStatement : public NoLeaks {
 public:
  explicit OomStatement(Session& session) : NoLeaks(session) {}

  bool ShouldRun(const void* frame) override;
  [[nodiscard]] bool HasFailedAllocation() const override {
    return run_ && run_->failure && run_->failure->has_happened();
  }
  std::vector<Failure> End(const void* frame) override;

 private:
  // A stack, and which of its allocations, from 1.
  using Allocation = std::pair<runtime::StackId, std::uint64_t>;

  struct Run {
    Window window;
    std::optional<Allocation> failing;
    runtime::Budget counts;
    std::optional<runtime::InjectedFailure> failure;
    std::optional<LastWords> last_words;

    explicit Run(Window opened) : window(opened) {}
  };

  void BeginRun(std::optional<Allocation> failing);
  void EndRun(const void* frame);
  void Plan(runtime::Budget& counts);
  model::Stack UserFramesOf(Allocation allocation);
  std::string NameOf(Allocation allocation);
  std::string LastWordsFor(Allocation allocation);

  std::optional<Run> run_;
  std::deque<Allocation> plan_;
  std::set<Allocation> tried_;
  std::set<std::string> causes_;   // Of the leaks in earlier runs.
  std::uint64_t allocations_ = 0;  // In the last run in which none failed.
  std::uint64_t failed_ = 0;
  std::uint64_t missed_ = 0;  // Runs that did not reach the allocation that was to fail.
};

}  // namespace leakgate::check
