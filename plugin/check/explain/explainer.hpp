#pragma once

// Says what a lost block is and why it was lost. Each clue is evidence, and where the evidence is
// missing or ambiguous there is no clue. None of this runs for a test that has no finding.

#include <cstdint>
#include <vector>

#include "check/explain/block_types.hpp"
#include "check/explain/shared_functions.hpp"
#include "check/explain/source_text.hpp"
#include "model/values/finding.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

class Explainer {
 public:
  explicit Explainer(StackNames& names) : names_(names) {}

  // What the frames alone tell, for a finding of any kind.
  void ExplainStack(model::Finding& finding);

  // `blocks` are the finding's direct leaks, as indexes into `scan.unreached`.
  void ExplainLoss(const runtime::ScanResult& scan, const std::vector<std::uint32_t>& blocks,
                   bool shows_contents, model::Finding& finding);

 private:
  StackNames& names_;
  SourceText source_;
  BlockTypes types_{names_, source_};
  SharedFunctions shared_functions_{names_};
};

}  // namespace leakgate::check
