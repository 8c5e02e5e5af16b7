#include "check/kinds/retained_blocks.hpp"

#include <sys/auxv.h>

#include <cstddef>
#include <map>
#include <unordered_map>
#include <utility>

#include "check/kinds/holder_chains.hpp"

namespace leakgate::check {
namespace {

std::vector<model::Finding> GroupByHolder(Inspector& inspector, HolderChains& chains) {
  std::vector<model::Finding> findings;
  std::map<std::pair<runtime::ContextId, runtime::StackId>, std::size_t> by_origin;
  std::unordered_map<std::uint32_t, std::size_t> by_link;
  for (const std::uint32_t index : chains.kept()) {
    const runtime::HolderLink& link = chains.links()[index];
    const model::Amount amount{link.block.size, 1};
    const auto holder = link.from_root ? by_link.end() : by_link.find(link.holder);
    std::size_t finding = 0;
    if (holder != by_link.end()) {
      finding = holder->second;
      findings[finding].indirect += amount;
    } else {
      const auto [place, is_new] =
          by_origin.try_emplace({link.block.context, link.block.stack}, findings.size());
      finding = place->second;
      if (is_new) {
        findings.push_back(
            inspector.FindingFrom(model::Kind::kRetained, {link.block.stack, link.block.context}));
        findings.back().holders = chains.Describe(index);
      }
    }
    findings[finding].total += amount;
    by_link[index] = finding;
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
