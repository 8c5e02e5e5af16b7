#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/kinds/open_descriptors.hpp"
#include "check/kinds/repeated_growth.hpp"

namespace leakgate::check {

// Runs `check`. If it throws, marks `result` inconclusive, with the exception's text as the reason.
template <typename Check>
void TryToCheck(model::ScopeResult& result, Check check) {
  try {
    check();
  } catch (const std::exception& error) {
    result.status = model::CheckStatus::kInconclusive;
    result.reason = error.what();
  }
}

// The blocks that the window has lost. Throws Inconclusive.
std::vector<model::Finding> FindLostIn(Inspector& inspector, const Window& window,
                                       const void* frame);

// Looks for lost blocks, and for each other kind that `fail_on` names.
class ScopeCheck {
 public:
  explicit ScopeCheck(Inspector& inspector) : inspector_(inspector) {}

  // Throws model::InputError if `fail_on` names a kind that such a run cannot judge.
  void BeginRun(int rounds);

  // The kind `retained` needs symbols to recognise GoogleTest's blocks. In a stripped program,
  // throws model::InputError if `fail_on` names that kind, and skips the kind under `fail_on=all`.
  void RequireNamedFramework();

  // Call before a scope opens inside `outer`, so that descriptors opened so far count for `outer`.
  void Suspend(Scope& outer);

  // Fills in the result of a scope that has just closed.
  void Check(Scope& scope, const void* frame);

 private:
  [[nodiscard]] bool Wants(model::Kind kind) const {
    return inspector_.options.limits.fail_on.Has(kind) && !passed_over_.Has(kind);
  }
  void FindAllKinds(Scope& scope, const void* frame);

  Inspector& inspector_;
  model::KindSet passed_over_;
  OpenDescriptors descriptors_;
  std::optional<RepeatedGrowth> growth_;
};

}  // namespace leakgate::check
