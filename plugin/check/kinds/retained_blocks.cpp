#include "check/kinds/retained_blocks.hpp"

#include <sys/auxv.h>

#include <cstddef>
#include <map>
#include <unordered_map>
#include <utility>

#include "check/kinds/holders.hpp"

namespace leakgate::check {
namespace {

std::vector<model::Finding> GroupByHolder(Inspector& inspector, HolderChains& chains) {
  std::vector<model::Finding> findings;
  std::map<std::pair<runtime::ContextId, runtime::StackId>, std::size_t> by_origin;
  std::unordered_map<std::uint32_t, std::size_t> by_reach;
  for (const std::uint32_t index : chains.kept()) {
    const runtime::Reach& reach = chains.reaches()[index];
    const model::Amount amount{reach.block.size, 1};
    const auto holder = reach.from_root ? by_reach.end() : by_reach.find(reach.holder);
    std::size_t finding = 0;
    if (holder != by_reach.end()) {
      finding = holder->second;
      findings[finding].indirect += amount;
    } else {
      const auto [place, is_new] =
          by_origin.try_emplace({reach.block.context, reach.block.stack}, findings.size());
      finding = place->second;
      if (is_new) {
        findings.push_back(inspector.FindingFrom(model::Kind::kRetained,
                                                 {reach.block.stack, reach.block.context}));
        findings.back().holders = chains.Describe(index);
      }
    }
    findings[finding].total += amount;
    by_reach[index] = finding;
  }
  return findings;
}

}  // namespace

bool ProgramHasSymbols(StackNames& names) {
  const runtime::Address entry = getauxval(AT_ENTRY);
  const runtime::ModuleId program = RecordModuleAt(entry);
  if (program == runtime::kNoModule) return false;
  const model::Stack& frames =
      names.symbolizer().Frames(names.FileOf(program), entry - runtime::GetModule(program).bias);
  return !frames.empty() && !frames.back()->function.empty();
}

std::vector<model::Finding> FindRetained(Inspector& inspector, const Window& window,
                                         const void* frame) {
  HolderChains chains(inspector, ProgramsSurvivors(inspector, window, model::Kind::kRetained),
                      model::Kind::kRetained, frame);
  return GroupByHolder(inspector, chains);
}

std::vector<model::Finding> FindHeld(Inspector& inspector, const Window& window,
                                     const void* frame) {
  HolderChains chains(inspector, ProgramsSurvivors(inspector, window, model::Kind::kLost),
                      std::nullopt, frame);
  return GroupByHolder(inspector, chains);
}

}  // namespace leakgate::check
