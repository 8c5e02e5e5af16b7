#include "model/heaps/paths.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "model/values/java_class.hpp"

namespace leakgate::model {
namespace {

constexpr std::size_t kMostPaths = 1'000'000;
constexpr std::uint32_t kUnplaced = UINT32_MAX;

constexpr std::uint64_t Both(std::uint32_t high, std::uint32_t low) {
  return std::uint64_t{high} << 32U | low;
}

class PathSearch {
 public:
  PathSearch(ObjectGraph& graph, NamedStacks& stacks)
      : graph_(graph), stacks_(stacks), is_settled_(graph.type_of.size()) {
    result_.paths.emplace_back();
    result_.place_of.assign(graph.type_of.size(), kUnplaced);
    result_.place_of[0] = PlaceFor(0, ObjectGraph::kAbsent);
    Frame gap;
    gap.function = "...";
    gap.language = Language::kJava;
    gap_ = stacks.Intern(gap);
  }

  Placement Run() {
    graph_.first_target[0] = static_cast<std::uint32_t>(graph_.targets.size());
    for (const auto* roots : {&graph_.lasting_roots, &graph_.passing_roots}) {
      for (const std::uint32_t root : *roots) {
        if (result_.place_of[root] != kUnplaced) continue;
        graph_.targets.push_back(root);
        is_settled_[root] = true;
        Reach(root, PlaceFor(0, graph_.type_of[root]));
      }
      for (; !queue_.empty(); queue_.pop_front()) Visit(queue_.front());
      for (std::size_t object = 0; object < is_settled_.size(); ++object)
        is_settled_[object] = result_.place_of[object] != kUnplaced;
    }
    graph_.targets.push_back(ObjectGraph::kEnd);
    for (std::size_t object = 0; object < is_settled_.size(); ++object) {
      if (!is_settled_[object])
        result_.place_of[object] = PlaceFor(Placement::kUnreached, graph_.type_of[object]);
    }
    return std::move(result_);
  }

 private:
  void Reach(std::uint32_t object, std::uint32_t place) {
    result_.place_of[object] = place;
    if (graph_.first_target[object] != 0) queue_.push_back(object);
  }

  void Visit(std::uint32_t holder) {
    const std::uint32_t from = result_.place_of[holder];
    const std::size_t last = graph_.types[graph_.type_of[holder]].references.size() - 1;
    auto target = graph_.targets.begin() + graph_.first_target[holder];
    for (std::size_t position = 0; *target != ObjectGraph::kEnd; ++target, ++position) {
      if (is_settled_[*target]) *target = ObjectGraph::kNull;
      if (result_.place_of[*target] != kUnplaced) continue;
      const auto field = static_cast<std::uint32_t>(std::min(position, last));
      const std::uint32_t type = graph_.type_of[*target];
      const auto [move, is_new] = moves_.try_emplace({Both(from, field), type});
      if (is_new) move->second = PlaceFor(Follow(result_.places[from], field, type), type);
      Reach(*target, move->second);
    }
  }

  // Where an element sits in a list or a hash table is chance, and differs between two dumps. So
  // the links inside a collection, and those between objects of one class, add no step.
  std::uint32_t Follow(Place from, std::uint32_t field, std::uint32_t type) {
    const ObjectType& holder = graph_.types[from.type];
    const Reference& reference = holder.references[field];
    const std::string& target = graph_.types[type].name;
    if (target.empty()) return from.path;
    if (reference.starts_path) return Extend(0, reference.frame);
    if (from.path != 0 && target == holder.name) return from.path;
    if (!IsCollectionNode(target) || !IsJdkClass(holder.name))
      return Extend(from.path, reference.frame);
    if (IsCollectionNode(holder.name)) return from.path;
    Frame collection = reference.frame;
    collection.function = holder.name;
    return Extend(from.path, collection);
  }

  std::uint32_t Extend(std::uint32_t path, const Frame& step) {
    std::vector<Path>& paths = result_.paths;
    std::uint32_t frame = stacks_.Intern(step);
    // One of the application's fields for the second time means a recursive structure.
    for (std::uint32_t at = IsJdkClass(step.symbol) ? 0 : path; at != 0; at = paths[at].parent) {
      if (paths[at].frame == frame) return at;
    }
    if (path != 0 && paths[path].frame == gap_) return path;
    if (paths[path].length + 1 == kLongestPath ||
        (paths.size() >= kMostPaths && path_numbers_.count(Both(path, frame)) == 0)) {
      frame = gap_;
    }
    const auto [entry, is_new] = path_numbers_.try_emplace(Both(path, frame), paths.size());
    if (is_new) paths.push_back({path, frame, paths[path].length + 1});
    return entry->second;
  }

  std::uint32_t PlaceFor(std::uint32_t path, std::uint32_t type) {
    const auto [entry, is_new] =
        place_numbers_.try_emplace(Both(path, type), result_.places.size());
    if (is_new) result_.places.push_back({path, type});
    return entry->second;
  }

  ObjectGraph& graph_;
  NamedStacks& stacks_;
  Placement result_;
  std::uint32_t gap_ = 0;
  Column queue_;
  std::vector<bool> is_settled_;  // No further reference to such an object matters.
  std::unordered_map<std::uint64_t, std::uint32_t> path_numbers_;
  std::unordered_map<std::uint64_t, std::uint32_t> place_numbers_;
  PairNumbers moves_;  // From a place and a field, and the target's type, to the target's place.
};

}  // namespace

Placement PlaceObjects(ObjectGraph& graph, NamedStacks& stacks) {
  return PathSearch(graph, stacks).Run();
}

}  // namespace leakgate::model
