#include "check/inspect/lost_blocks.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "model/stacks/fingerprint.hpp"
#include "model/stacks/pointer_graph.hpp"
#include "model/stacks/test_names.hpp"
#include "model/stacks/user_stack.hpp"

namespace leakgate::check {
namespace {

using model::PointerGraph;
using runtime::Block;

// The blocks that a scan did not reach. Only those in `lost` are judged now, but suppressions are
// matched against all, because a block that a suppressed block points to is no leak.
class UnreachedBlocks {
 public:
  UnreachedBlocks(Inspector& inspector, const runtime::MappedVector<Block>& lost,
                  const runtime::ScanResult& scan)
      : inspector_(inspector), scan_(scan), blocks_(scan.unreached), judged_(blocks_.size()) {
    const Block* next = lost.begin();
    for (std::size_t index = 0; index < blocks_.size() && next != lost.end(); ++index) {
      judged_[index] = blocks_[index].begin == next->begin;
      if (judged_[index]) ++next;
    }
    oldest_first_.resize(blocks_.size());
    std::iota(oldest_first_.begin(), oldest_first_.end(), 0);
    if (!scan.edges.empty()) SortByAge();
  }

  void Suppress() {
    const PointerGraph graph = Graph([](const runtime::Edge&) { return true; });
    const std::vector<std::uint32_t> direct_leaks = graph.DirectLeaks(oldest_first_);
    std::map<std::pair<runtime::StackId, model::Directness>, model::Suppressed> matches;
    std::vector<std::uint32_t> new_roots;
    for (const std::uint32_t index : oldest_first_) {
      const Block& block = blocks_[index];
      const model::Directness directness =
          direct_leaks[index] == index ? model::Directness::kDirect : model::Directness::kIndirect;
      const auto [match, is_new] = matches.try_emplace({block.stack, directness});
      if (is_new) {
        match->second = inspector_.suppressions.Match(inspector_.names.Frames(block.stack),
                                                      model::Kind::kLost, directness);
      }
      if (match->second == model::Suppressed::kWithReachable) {
        SetState(block, runtime::BlockState::kRoot);
        new_roots.push_back(index);
      } else if (match->second == model::Suppressed::kBlockOnly && judged_[index]) {
        SetState(block, runtime::BlockState::kSettled);
        judged_[index] = false;
      }
    }
    const std::vector<std::uint32_t> held_by = graph.Flood(new_roots);
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      if (held_by[index] != PointerGraph::kNobody) judged_[index] = false;
    }
  }

  std::vector<ScopeFindings> Group() {
    // Pointers between scopes are ignored: a block is always reported for the scope that allocated
    // it.
    const std::vector<std::uint32_t> direct_leaks =
        Graph([this](const runtime::Edge& edge) {
          return judged_[edge.from] && judged_[edge.to] && ScopeOf(edge.from) == ScopeOf(edge.to);
        }).DirectLeaks(oldest_first_);

    std::vector<bool> starts_cycle(blocks_.size());
    for (const runtime::Edge& edge : scan_.edges) {
      if (direct_leaks[edge.from] == edge.to) starts_cycle[edge.to] = true;
    }

    std::map<std::pair<runtime::ContextId, runtime::StackId>, model::Finding> by_origin;
    std::unordered_map<model::Finding*, std::vector<std::uint32_t>> direct_blocks;
    for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
      if (!judged_[index]) continue;
      const Block& direct_leak = blocks_[direct_leaks[index]];
      const auto [place, is_new] = by_origin.try_emplace({direct_leak.context, direct_leak.stack});
      model::Finding& finding = place->second;
      if (is_new)
        finding =
            inspector_.FindingFrom(model::Kind::kLost, {direct_leak.stack, direct_leak.context});
      const model::Amount amount{blocks_[index].size, 1};
      finding.total += amount;
      if (direct_leaks[index] != index) {
        finding.indirect += amount;
        if (starts_cycle[direct_leaks[index]]) NoteInCycle(blocks_[index], finding);
      } else {
        direct_blocks[&finding].push_back(index);
      }
      SetState(blocks_[index], runtime::BlockState::kSettled);
    }

    ExplainLargest({direct_blocks.begin(), direct_blocks.end()});

    std::vector<ScopeFindings> results;
    std::map<const Scope*, std::size_t> places;
    for (auto& [origin, finding] : by_origin) {
      Scope* scope = &inspector_.scopes.Of(origin.first);
      const auto [place, is_new] = places.try_emplace(scope, results.size());
      if (is_new) results.push_back({scope, {}});
      results[place->second].findings.push_back(std::move(finding));
    }
    return results;
  }

 private:
  // Blocks have no timestamp, so within an epoch the order of the calls in the source stands for
  // their age. Unlike ids and addresses, that does not depend on which tests ran before.
  void SortByAge() {
    std::map<runtime::StackId, model::Stack> stacks;
    for (const Block& block : blocks_) {
      const auto [stack, is_new] = stacks.try_emplace(block.stack);
      if (is_new) stack->second = inspector_.names.Name(block.stack);
    }
    std::vector<std::pair<const model::Stack*, runtime::StackId>> in_order;
    in_order.reserve(stacks.size());
    for (const auto& [id, frames] : stacks) in_order.emplace_back(&frames, id);
    std::sort(in_order.begin(), in_order.end(), [](const auto& left, const auto& right) {
      return model::IsCalledBefore(*left.first, *right.first);
    });
    std::unordered_map<runtime::StackId, std::size_t> ranks;
    for (const auto& [frames, id] : in_order) ranks.emplace(id, ranks.size());

    std::vector<std::tuple<runtime::Epoch, bool, std::size_t>> ages;
    ages.reserve(blocks_.size());
    for (const Block& block : blocks_) {
      const runtime::Context& context = runtime::GetContext(block.context);
      ages.emplace_back(context.epoch, context.thread != inspector_.scopes.Of(block.context).thread,
                        ranks[block.stack]);
    }
    std::stable_sort(oldest_first_.begin(), oldest_first_.end(),
                     [&ages](auto left, auto right) { return ages[left] < ages[right]; });
  }

  void NoteInCycle(const Block& block, model::Finding& finding) {
    constexpr std::size_t kMostNoted = 64;
    if (finding.cycle_fingerprints.size() == kMostNoted) return;
    const auto [known, is_new] = short_fingerprints_.try_emplace({block.context, block.stack});
    if (is_new) {
      model::Stack frames = inspector_.names.Name(block.stack);
      model::NameTestBodies(frames, inspector_.scopes.Of(block.context).result.name);
      known->second = model::ShortFingerprint(model::Kind::kLost, frames);
    }
    finding.cycle_fingerprints.insert(known->second);
  }

  // A failure shows no more than these, and each costs a search of the debug data.
  void ExplainLargest(
      std::vector<std::pair<model::Finding*, std::vector<std::uint32_t>>> findings) {
    constexpr std::size_t kMostExplained = 200;
    std::sort(findings.begin(), findings.end(), [](const auto& left, const auto& right) {
      return std::tie(right.first->total.bytes, left.second.front()) <
             std::tie(left.first->total.bytes, right.second.front());
    });
    findings.resize(std::min(findings.size(), kMostExplained));
    for (const auto& [finding, blocks] : findings) {
      inspector_.explainer.ExplainLoss(scan_, blocks, inspector_.options.contents, *finding);
    }
  }

  [[nodiscard]] const Scope* ScopeOf(std::uint32_t index) const {
    return &inspector_.scopes.Of(blocks_[index].context);
  }

  template <typename Predicate>
  PointerGraph Graph(Predicate counts) const {
    std::vector<PointerGraph::Pointer> pointers;
    for (const runtime::Edge& edge : scan_.edges) {
      if (counts(edge)) pointers.push_back({edge.from, edge.to});
    }
    return {blocks_.size(), pointers};
  }

  Inspector& inspector_;
  const runtime::ScanResult& scan_;
  const runtime::MappedVector<Block>& blocks_;
  std::vector<bool> judged_;
  std::map<std::pair<runtime::ContextId, runtime::StackId>, std::string> short_fingerprints_;
  std::vector<std::uint32_t> oldest_first_;
};

}  // namespace

std::vector<ScopeFindings> ReportLost(Inspector& inspector,
                                      const runtime::MappedVector<Block>& lost,
                                      const runtime::ScanResult& scan) {
  if (lost.empty()) return {};
  UnreachedBlocks blocks(inspector, lost, scan);
  if (!inspector.suppressions.empty()) blocks.Suppress();
  return blocks.Group();
}

}  // namespace leakgate::check
