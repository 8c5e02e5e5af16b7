#include "check/explain/ring_clue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/stacks/user_stack.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using runtime::Edge;
using Counts = BlockType::Counts;

class RingSearch {
 public:
  RingSearch(StackNames& names, BlockTypes& types, const runtime::ScanResult& scan)
      : names_(names), types_(types), scan_(scan) {}

  // The shortest, in order. Empty if there is none nearby.
  std::vector<Edge> RingThrough(std::uint32_t first) {
    constexpr std::size_t kMostBlocks = 10'000;
    std::unordered_map<std::uint32_t, Edge> entered_by;
    std::vector<std::uint32_t> frontier{first};
    for (std::size_t next = 0;
         next < std::min(frontier.size(), kMostBlocks) && entered_by.count(first) == 0; ++next) {
      const auto* edge =
          std::partition_point(scan_.edges.begin(), scan_.edges.end(),
                               [&](const Edge& each) { return each.from < frontier[next]; });
      for (; edge != scan_.edges.end() && edge->from == frontier[next]; ++edge) {
        if (Owns(*edge) && entered_by.emplace(edge->to, *edge).second) frontier.push_back(edge->to);
      }
    }
    std::vector<Edge> ring;
    if (entered_by.count(first) == 0) return ring;
    do {
      ring.push_back(entered_by[ring.empty() ? first : ring.back().from]);
    } while (ring.back().from != first);
    std::reverse(ring.begin(), ring.end());
    return ring;
  }

  // Blocks of one stack and size are taken to have one type.
  const BlockType& TypeOf(std::uint32_t index) {
    const runtime::Block& block = scan_.unreached[index];
    const auto [known, is_new] = known_types_.try_emplace({block.stack, block.size});
    if (is_new) known->second = types_.Of(block);
    return known->second;
  }

  const model::Stack& FramesOf(std::uint32_t index) {
    return names_.Frames(scan_.unreached[index].stack);
  }

 private:
  bool Owns(const Edge& edge) {
    if (!edge.is_to_start) return false;
    const BlockType& from = TypeOf(edge.from);
    const symbols::ClassLayout::Member* member = from.MemberAt(edge.offset);
    if (member != nullptr && (member->is_pointer || model::Contains(member->type, "weak_ptr<")))
      return false;
    // Unless a member is named, a block's pointer to itself is that of enable_shared_from_this.
    if (edge.from == edge.to && member == nullptr) return false;
    return TypeOf(edge.to).counts != Counts::kNone || from.counts == Counts::kOnly ||
           model::StartsWith(model::EntryName(FramesOf(edge.to)), "std::") ||
           (member != nullptr && model::Contains(member->type, "unique_ptr<"));
  }

  StackNames& names_;
  BlockTypes& types_;
  const runtime::ScanResult& scan_;
  std::map<std::pair<runtime::StackId, std::size_t>, BlockType> known_types_;
};

std::string DescribeLink(RingSearch& search, const Edge& out, std::uint32_t target) {
  const auto name = [&search](std::uint32_t block) {
    const std::string& type = search.TypeOf(block).name;
    return type.empty() ? "a block from " + model::EntryName(search.FramesOf(block))
                        : model::WithArticle(model::ShortName(type));
  };
  const symbols::ClassLayout::Member* member = search.TypeOf(out.from).MemberAt(out.offset);
  return fmt::format("  {} holds {}, allocated",
                     member != nullptr ? NameOfMember(*member) : name(out.from), name(target));
}

}  // namespace

bool ExplainRing(StackNames& names, BlockTypes& types, const runtime::ScanResult& scan,
                 std::uint32_t first, model::Explanation& explanation) {
  constexpr std::size_t kMostLinks = 6;
  RingSearch search(names, types, scan);
  const std::vector<Edge> ring = search.RingThrough(first);
  if (std::all_of(ring.begin(), ring.end(), [&](const Edge& edge) {
        return search.TypeOf(edge.to).counts == Counts::kNone;
      })) {
    return false;
  }
  explanation.clues.push_back(
      {"It is in a ring of std::shared_ptr, so its count never falls to zero:", {}});
  std::size_t links = 0;
  for (std::size_t index = 0; index < ring.size(); ++index) {
    // A control block on its own is only the way to its object.
    if (search.TypeOf(ring[index].from).counts == Counts::kOnly || ++links > kMostLinks) continue;
    const bool is_indirect = search.TypeOf(ring[index].to).counts == Counts::kOnly;
    const std::uint32_t target = ring[(index + (is_indirect ? 1 : 0)) % ring.size()].to;
    model::Stack place = model::UserFrames(search.FramesOf(target));
    place.resize(std::min<std::size_t>(place.size(), 1));
    explanation.clues.push_back({DescribeLink(search, ring[index], target), std::move(place)});
  }
  if (links > kMostLinks)
    explanation.clues.push_back(
        {"  and " + model::FormatCount(links - kMostLinks, "more link"), {}});
  explanation.advice = "Make one link of the ring a std::weak_ptr.";
  return true;
}

}  // namespace leakgate::check
