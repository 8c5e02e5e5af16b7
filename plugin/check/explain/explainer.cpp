#include "check/explain/explainer.hpp"

#include <map>
#include <optional>

#include "check/explain/advice.hpp"
#include "check/explain/contents.hpp"
#include "check/explain/count_clue.hpp"
#include "check/explain/exception_clue.hpp"
#include "check/explain/exit_clue.hpp"
#include "check/explain/last_holder_clue.hpp"
#include "check/explain/ring_clue.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

// The one that most blocks have. A pointer that merely borrows a block can outlast its owner's.
std::optional<runtime::LastHolder> UsualLastHolder(const runtime::ScanResult& scan,
                                                   const std::vector<std::uint32_t>& blocks) {
  std::optional<runtime::LastHolder> usual;
  std::map<runtime::StackId, std::size_t> votes;
  for (const std::uint32_t index : blocks) {
    const auto holder = [&] {
      const runtime::ScopedRuntime in_runtime;
      return runtime::FindLastHolder(scan.unreached[index]);
    }();
    if (!holder) continue;
    const std::size_t count = ++votes[holder->free_stack];
    if (!usual || count > votes[usual->free_stack]) usual = holder;
  }
  return usual;
}

}  // namespace

void Explainer::ExplainStack(model::Finding& finding) {
  constexpr std::size_t kLongestLine = 160;
  // A line of an outer frame would pass for the one that allocated.
  const model::StackOutline outline = model::Outline(finding.frames);
  const std::string entry = model::EntryName(finding.frames);
  const std::string callee =
      model::StartsWith(entry, "operator new") ? "new " : model::UnqualifiedName(entry);
  const std::string_view line =
      outline.has_user_frames ? source_.LineOfCall(*outline.frames.front(), callee) : "";
  if (line.size() > 1 && line.size() <= kLongestLine) finding.explanation.source = line;
  finding.explanation.suppression = shared_functions_.NarrowRule(finding.frames);
}

void Explainer::ExplainLoss(const runtime::ScanResult& scan,
                            const std::vector<std::uint32_t>& blocks, bool shows_contents,
                            model::Finding& finding) {
  model::Explanation& explanation = finding.explanation;
  const runtime::Block& block = scan.unreached[blocks.front()];
  BlockType type = types_.Of(block);
  if (!type.name.empty()) {
    const bool is_shared = type.counts == BlockType::Counts::kAndObject;
    const bool is_sure = type.layout != nullptr || is_shared;
    explanation.clues.push_back(
        {(is_sure ? "Its type is " : "It starts with the vtable pointer of ") +
             model::ShortName(type.name) + ".",
         {}});
  }
  if (shows_contents && type.layout == nullptr) explanation.contents = TextIn(block);
  const std::optional<runtime::LastHolder> usual = UsualLastHolder(scan, blocks);
  if (usual) ExplainDropAtExit(names_.Frames(usual->free_stack), explanation);
  if (ExplainRing(names_, types_, scan, blocks.front(), explanation)) return;

  std::optional<LastHolderClue> holder;
  if (usual) holder.emplace(names_, types_, finding.frames, *usual);
  if (holder && holder->ExplainMissingDestructor(explanation)) return;
  if (holder && type.layout == nullptr) type.layout = holder->Pointee();
  if (ExplainCount(names_, block, type, explanation)) return;
  // An object whose constructor threw is freed without its destructor, which is not to blame.
  if (ExplainException(names_, block, explanation) == Unwinding::kThroughConstructor) return;
  if (holder) {
    holder->Explain(block, explanation);
  } else {
    explanation.lacks_frees = runtime::last_epoch_with_unexamined_frees.load() >=
                              runtime::GetContext(block.context).epoch;
  }
  if (explanation.advice.empty()) explanation.advice = AdviceOnRelease(finding.frames);
}

}  // namespace leakgate::check
