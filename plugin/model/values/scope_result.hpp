#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/finding.hpp"
#include "model/values/kind.hpp"

namespace leakgate::model {

enum class ScopeKind : std::uint8_t {
  kStartup,      // Before the first test event. Its findings are listed and fail nothing.
  kEnvironment,  // The global environments' set-up and tear-down.
  kSuite,        // One suite's set-up and tear-down.
  kTest,
  kStatement,  // An assertion such as EXPECT_NO_LEAKS. `name` is its test.
  kProgram,    // A whole program under `leakgate run`.
};

enum class CheckStatus : std::uint8_t { kChecked, kSkipped, kInconclusive };

// In the order of the enumerators. Stored reports use these words.
inline constexpr std::array<std::string_view, 6> kScopeKindNames = {
    "startup", "environment", "suite", "test", "statement", "program"};
inline constexpr std::array<std::string_view, 3> kCheckStatusNames = {"checked", "skipped",
                                                                      "inconclusive"};

constexpr std::string_view ScopeKindName(ScopeKind kind) {
  return kScopeKindNames[static_cast<std::size_t>(kind)];
}

struct Limits {
  std::uint64_t threshold = 0;
  std::uint64_t stack_threshold = 0;
  KindSet fail_on{Kind::kLost, Kind::kJni};
};

struct AllocationTotals {
  Amount allocated;
  std::uint64_t peak_bytes = 0;
};

// What one execution of one scope found, after suppressions and before any verdict.
struct ScopeResult {
  ScopeKind kind = ScopeKind::kTest;
  std::string name;  // `Suite.Test` or `Suite`.
  int round = 0;     // Of --gtest_repeat.
  CheckStatus status = CheckStatus::kChecked;
  std::string reason;  // Why the check was skipped or is inconclusive.
  // The test had failed or skipped itself, so its body may have returned before its clean-up. Its
  // findings are shown as a note: they fail nothing, and are never added to a baseline.
  bool left_early = false;
  // These blocks were reachable when the scope closed, and were lost by the end of the run. Such a
  // result comes in addition to the scope's own.
  bool lost_later = false;
  bool lost_at_exit = false;  // Only once the static objects were destroyed.
  Limits limits;
  std::vector<Finding> findings;  // One for each distinct stack.
  std::optional<AllocationTotals> allocations;
};

}  // namespace leakgate::model
