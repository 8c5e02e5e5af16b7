#include "check/statements/statement.hpp"

#include <array>
#include <optional>
#include <utility>

#include "check/kinds/containers.hpp"
#include "check/kinds/growth_tracker.hpp"
#include "check/kinds/holder_chains.hpp"
#include "check/session/scope_check.hpp"
#include "check/statements/budget_statement.hpp"
#include "check/statements/no_leaks.hpp"
#include "check/statements/oom_statement.hpp"
#include "runtime/process.hpp"

namespace leakgate::check {
namespace {

// EXPECT_NO_GROWTH. Measures each time that the number of runs has doubled. A container that
// doubles must then reallocate between two measurements, and a bounded cache has time to fill.
class NoGrowth : public NoLeaks {
 public:
  explicit NoGrowth(Session& session) : NoLeaks(session), batch_(inspector().scopes.OpenWindow()) {}

  bool ShouldRun(const void* frame) override {
    if (runs_ == next_measurement_) {
      running_time_ += runtime::ReadClock() - batch_start_;
      TryToCheck(result(), [&] { Measure(frame); });
      batch_start_ = runtime::ReadClock();
      if (is_decided_ || result().status != model::CheckStatus::kChecked) return false;
      next_measurement_ += suspects_.empty() ? runs_ : kConfirmingSteps[confirmations_];
    }
    ++runs_;
    return true;
  }

 private:
  static constexpr std::uint64_t kWarmUpRuns = 32;
  static constexpr std::uint64_t kMostRuns = 4096;
  static constexpr std::uint64_t kMostBytes = 256 << 20;  // The check must not exhaust memory.
  static constexpr std::size_t kStepsJudged = 3;
  // The runs between the measurements that confirm growth. They add up to one more doubling, and
  // are uneven so that a periodic pattern, such as a flush every 256 runs, does not pass for
  // growth.
  static constexpr std::array<std::uint64_t, 16> kConfirmingSteps{
      211, 307, 173, 293, 349, 191, 263, 233, 331, 157, 277, 223, 359, 241, 181, 307};

  void Measure(const void* frame) {
    growth_.Follow(ProgramsSurvivors(inspector(), batch_, model::Kind::kGrowing));
    batch_ = inspector().scopes.OpenWindow();
    // A vector with spare capacity from earlier code grows without allocating, so watch those too.
    if (runs_ == kWarmUpRuns) spare_.emplace(inspector(), frame);
    if (runs_ == 2 * kWarmUpRuns && spare_) growth_.Follow(spare_->Filling(inspector()));
    growth_.Measure(inspector(), runs_, frame);

    if (!suspects_.empty()) {
      Confirm();
    } else if (HasRunEnough() && growth_.HasLevelledOff()) {
      is_decided_ = true;
    } else if (runs_ >= kWarmUpRuns && IsOutOfRoom()) {
      is_decided_ = true;
      result().findings = growth_.Growing(inspector(), kStepsJudged);
    } else if (runs_ == kMostRuns) {
      suspects_ = growth_.Growing(inspector(), kStepsJudged);
      is_decided_ = suspects_.empty();
    } else {
      growth_.NoteOtherBlocks();
    }
  }

  void Confirm() {
    is_decided_ =
        ++confirmations_ == kConfirmingSteps.size() || growth_.followed_bytes() >= kMostBytes;
    if (!is_decided_) return;
    for (model::Finding& finding : suspects_) {
      if (growth_.Confirms(finding, confirmations_))
        result().findings.push_back(std::move(finding));
    }
  }

  // A growing std::deque allocates only every few hundred items, so a quick statement is run long
  // enough to show that. A slow one is not.
  [[nodiscard]] bool HasRunEnough() const {
    constexpr std::uint64_t kRunsIfQuick = 1024;
    constexpr runtime::Nanoseconds kSlow = 500 * runtime::kMillisecond;
    return runs_ >= kRunsIfQuick || (runs_ > kWarmUpRuns && running_time_ >= kSlow);
  }

  bool IsOutOfRoom() {
    return growth_.followed_bytes() >= kMostBytes &&
           !growth_.Growing(inspector(), kStepsJudged).empty();
  }

  Window batch_;
  GrowthTracker growth_{GrowthTracker::Filling::kIsGrowth};
  std::optional<SpareCapacity> spare_;
  runtime::Nanoseconds batch_start_ = runtime::ReadClock();
  runtime::Nanoseconds running_time_ = 0;
  std::vector<model::Finding> suspects_;  // What grew over the doublings, and awaits confirmation.
  std::size_t confirmations_ = 0;
  bool is_decided_ = false;
  std::uint64_t runs_ = 0;
  std::uint64_t next_measurement_ = kWarmUpRuns >> kStepsJudged;
};

}  // namespace

std::unique_ptr<Statement> Statement::Begin(Session& session, leakgate_assertion assertion,
                                            std::uint64_t limit) {
  switch (assertion) {
    case LEAKGATE_ASSERT_NO_ALLOCATIONS:
      return std::make_unique<BudgetStatement>(session.inspector(), std::nullopt);
    case LEAKGATE_ASSERT_PEAK_BYTES:
      return std::make_unique<BudgetStatement>(session.inspector(), limit);
    case LEAKGATE_ASSERT_NO_GROWTH:
      return std::make_unique<NoGrowth>(session);
    case LEAKGATE_ASSERT_NO_LEAKS_ON_OOM:
      if (!runtime::sanitizer.is_observed()) return std::make_unique<OomStatement>(session);
      PrintLine(
          "leakgate: no allocation can be made to fail under AddressSanitizer, so the statement is "
          "checked only as it is.");
      break;
    case LEAKGATE_ASSERT_NO_LEAKS:
      break;
  }
  return std::make_unique<NoLeaks>(session);
}

}  // namespace leakgate::check
