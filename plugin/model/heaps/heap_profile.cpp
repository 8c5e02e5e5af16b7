#include "model/heaps/heap_profile.hpp"

#include <utility>

#include "model/heaps/dominators.hpp"
#include "model/heaps/paths.hpp"
#include "model/profiles/java_groups.hpp"
#include "model/profiles/named_stacks.hpp"

namespace leakgate::model {
namespace {

// The objects of one place that the same steps of its path retain.
struct Tally {
  std::uint32_t place = 0;
  std::uint64_t shared_steps = 0;  // Bit 0 is the step from the root.
  Amount amount;
  std::uint64_t native_bytes = 0;
};

constexpr std::uint64_t FirstBits(std::uint32_t count) { return (std::uint64_t{1} << count) - 1; }

class HeapTallies {
 public:
  HeapTallies(ObjectGraph graph, Profile& profile)
      : graph_(std::move(graph)), stacks_(profile), placement_(PlaceObjects(graph_, stacks_)) {}

  void Run() {
    for (const ObjectType& type : graph_.types) is_class_.push_back(type.name == "java.lang.Class");
    Column().swap(graph_.type_of);
    const Column tally_of = TallyObjects();
    for (const auto [object, length] : graph_.array_lengths) {
      Tally& tally = tallies_[tally_of[object]];
      const ObjectType& type = TypeOf(tally);
      tally.amount.bytes += (type.size + std::uint64_t{length} * type.element_size + 7) / 8 * 8;
    }
    for (const auto [object, bytes] : graph_.native_bytes)
      tallies_[tally_of[object]].native_bytes += bytes;
    for (const Tally& tally : tallies_) AddGroup(tally);
  }

 private:
  [[nodiscard]] const ObjectType& TypeOf(const Tally& tally) const {
    return graph_.types[placement_.places[tally.place].type];
  }

  Column TallyObjects() {
    const DominatorTree tree =
        FindDominators(std::move(graph_.first_target), std::move(graph_.targets));
    Column tally_of = std::move(placement_.place_of);
    for (std::uint32_t& entry : tally_of) {
      if (placement_.places[entry].path == Placement::kUnreached) entry = Count(entry, 0);
    }
    tally_of[0] = Count(tally_of[0], 0);
    for (std::size_t rank = 1; rank < tree.object.size(); ++rank) {
      std::uint32_t& entry = tally_of[tree.object[rank]];
      const Tally& dominator = tallies_[tally_of[tree.object[tree.dominator[rank]]]];
      entry = Count(entry, SharedSteps(placement_.places[entry].path, dominator));
    }
    return tally_of;
  }

  // The steps up to the dominator's own retain the object. Those after it do not.
  [[nodiscard]] std::uint64_t SharedSteps(std::uint32_t path, const Tally& dominator) const {
    const std::vector<Path>& paths = placement_.paths;
    const std::uint64_t all = FirstBits(paths[path].length);
    if (dominator.place == 0) return all;
    // A path that was folded, or that starts anew at a static field, leaves the dominator's.
    std::uint32_t other = placement_.places[dominator.place].path;
    while (path != other) {
      std::uint32_t& longer = paths[path].length > paths[other].length ? path : other;
      longer = paths[longer].parent;
    }
    const std::uint32_t common = paths[path].length;
    // Had one of a class's static fields retained the object, that would be the dominator.
    const std::uint32_t retaining =
        common + (is_class_[placement_.places[dominator.place].type] ? 0 : 1);
    return (dominator.shared_steps & FirstBits(common)) | (all & ~FirstBits(retaining));
  }

  std::uint32_t Count(std::uint32_t place, std::uint64_t shared_steps) {
    const auto [entry, is_new] = numbers_.try_emplace({shared_steps, place}, tallies_.size());
    if (is_new) tallies_.push_back({place, shared_steps, {}, 0});
    ++tallies_[entry->second].amount.blocks;
    return entry->second;
  }

  void AddGroup(const Tally& tally) {
    const ObjectType& type = TypeOf(tally);
    if (type.name.empty()) return;
    std::vector<std::uint32_t> stack = {stacks_.Intern(ClassFrame(type.name))};
    std::uint32_t path = placement_.places[tally.place].path;
    if (path == Placement::kUnreached) {
      stack.push_back(stacks_.Intern(ClassFrame(graph_.is_cut ? kPathCutOff : kNoStrongPath)));
      path = 0;
    }
    for (; path != 0; path = placement_.paths[path].parent) {
      const Path& step = placement_.paths[path];
      const bool is_shared = (tally.shared_steps >> (step.length - 1) & 1U) != 0;
      stack.push_back(is_shared ? stacks_.Shared(step.frame) : step.frame);
    }
    Amount amount = tally.amount;
    if (type.element_size == 0) amount.bytes = amount.blocks * type.size;
    stacks_.Add(stack, amount);
    if (tally.native_bytes == 0) return;
    Frame address = ClassFrame(type.name);
    address.function += ".address";
    stack[0] = stacks_.Intern(address);
    stack.insert(stack.begin(), stacks_.Intern(ClassFrame(kNativeMemory)));
    stacks_.Add(stack, {tally.native_bytes, 0});
  }

  ObjectGraph graph_;
  NamedStacks stacks_;
  Placement placement_;
  std::vector<Tally> tallies_;
  PairNumbers numbers_;
  std::vector<bool> is_class_;  // By type.
};

}  // namespace

void AddObjects(ObjectGraph graph, Profile& profile) {
  HeapTallies(std::move(graph), profile).Run();
}

}  // namespace leakgate::model
