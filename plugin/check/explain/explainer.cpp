#include "check/explain/explainer.hpp"

#include <fmt/format.h>

#include <map>
#include <optional>

#include "check/explain/advice.hpp"
#include "check/explain/contents.hpp"
#include "check/explain/exception_clue.hpp"
#include "check/explain/last_holder_clue.hpp"
#include "check/explain/ring_clue.hpp"
#include "check/explain/store_clue.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"
#include "runtime/history/freed_blocks.hpp"
#include "runtime/process/safepoint.hpp"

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
  const BlockType type = types_.Of(block);
  if (!type.name.empty()) {
    const bool is_shared = type.counts == BlockType::Counts::kAndObject;
    const bool is_sure = type.layout != nullptr || is_shared;
    explanation.clues.push_back(
        {(is_sure ? "Its type is " : "It starts with the vtable pointer of ") +
             model::ShortName(type.name) + ".",
         {}});
  }
  if (shows_contents && type.layout == nullptr) explanation.contents = TextIn(block);
  if (ExplainRing(names_, types_, scan, blocks.front(), explanation)) return;

  const symbols::ClassLayout::Member* member = nullptr;
  if (const auto holder = UsualLastHolder(scan, blocks)) {
    member = ExplainLastHolder(names_, types_, finding.frames, *holder, explanation);
  } else {
    explanation.lacks_frees = runtime::last_epoch_with_unexamined_frees.load() >=
                              runtime::GetContext(block.context).epoch;
  }
  if (member == nullptr) member = ExplainStores(source_, types_, finding.frames, type, explanation);
  if (member != nullptr) explanation.member = NameOfMember(*member);
  if (ExplainException(names_, block, explanation) || !explanation.advice.empty()) return;
  explanation.advice = AdviceOnRelease(names_, source_, finding.frames);
  if (member != nullptr && member->is_pointer) {
    // Only the names of C++ functions have parameter lists, and C has no destructors.
    const bool is_cxx =
        model::Contains(model::Outline(finding.frames).frames.front()->function, "(");
    explanation.advice = fmt::format(
        "If {} owns it, see that it is released {}{}, and before the member is overwritten.{}{}",
        NameOfMember(*member), is_cxx ? "in ~" : "with its ",
        model::UnqualifiedName(member->declaring_class), explanation.advice.empty() ? "" : "\n",
        explanation.advice);
  }
}

}  // namespace leakgate::check
