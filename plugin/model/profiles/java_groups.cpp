#include "model/profiles/java_groups.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "model/profiles/measure.hpp"
#include "model/values/java_class.hpp"

namespace leakgate::model {
namespace {

// With more than this for each holder, it is the held objects that pile up, and not their holders.
constexpr std::uint64_t kMostPartsEach = 100;

// The objects of one class on one path, whether other paths lead to them or not.
struct Kin {
  Group group;
  std::uint64_t count = 0;  // By how many they changed.
  bool takes_parts = false;
};

class Gathering {
 public:
  explicit Gathering(Profile& profile) : profile_(profile) {
    std::unordered_map<std::string_view, std::uint32_t> numbers;
    const auto number = [&](std::string_view name) {
      return numbers.emplace(name, numbers.size()).first->second;
    };
    for (const Frame& frame : profile.frames) {
      names_.push_back(number(frame.function));
      classes_.push_back(number(frame.symbol));
    }
  }

  void Run() {
    std::vector<Group> samples = std::exchange(profile_.groups, {});
    std::stable_sort(samples.begin(), samples.end(), [](const Group& left, const Group& right) {
      return left.frames.size() < right.frames.size();
    });
    for (const Group& sample : samples) Introduce(sample);
    Group unheld;
    for (Group& sample : samples) {
      (IsUnheld(sample) ? unheld : Gather(sample)).parts.push_back(std::move(sample));
    }
    for (auto& [key, kin] : kin_) {
      if (!kin.group.parts.empty()) profile_.groups.push_back(std::move(kin.group));
    }
    if (!unheld.parts.empty()) profile_.groups.push_back(std::move(unheld));
  }

 private:
  [[nodiscard]] bool IsUnheld(const Sample& sample) const {
    return !sample.frames.empty() &&
           profile_.frames[sample.frames.back()].function == kNoStrongPath;
  }

  // For the objects at this depth of the sample's stack.
  [[nodiscard]] std::vector<std::uint32_t> KeyOf(const Sample& sample, std::size_t depth) const {
    std::vector<std::uint32_t> key;
    for (std::size_t at = depth; at < sample.frames.size(); ++at)
      key.push_back((at == depth ? classes_ : names_)[sample.frames[at]]);
    return key;
  }

  void Introduce(const Group& sample) {
    const auto [entry, is_new] = kin_.try_emplace(KeyOf(sample, 0));
    Kin& kin = entry->second;
    if (is_new) {
      kin.group.frames = sample.frames;
      kin.group.fingerprint = sample.fingerprint;
    }
    kin.group.in_use.blocks += sample.in_use.blocks;
    kin.group.base_in_use.blocks += sample.base_in_use.blocks;
    kin.count = Magnitude(Measure{}.ChangeOf(kin.group).blocks);
    kin.takes_parts = kin.count > 1 && !sample.frames.empty() &&
                      !IsCollectionNode(profile_.frames[sample.frames[0]].symbol);
  }

  // Returns the group of the outermost objects that retain the sample's and account for them.
  Group& Gather(const Sample& sample) {
    const Change change = Measure{}.ChangeOf(sample);
    Kin& own = kin_.at(KeyOf(sample, 0));
    own.group.retained_bytes = WrappingSum(own.group.retained_bytes, change.bytes);
    Kin* taker = &own;
    std::uint64_t most = own.count;
    for (std::size_t depth = 1; depth < sample.frames.size(); ++depth) {
      if (profile_.frames[sample.frames[depth]].is_shared) continue;
      const auto found = kin_.find(KeyOf(sample, depth));
      if (found == kin_.end()) continue;
      Kin& holder = found->second;
      holder.group.retained_bytes = WrappingSum(holder.group.retained_bytes, change.bytes);
      if (holder.takes_parts && most / kMostPartsEach <= holder.count) taker = &holder;
      most = std::max(most, holder.count);
    }
    if (taker != &own) {
      own.group.in_use.blocks -= sample.in_use.blocks;
      own.group.base_in_use.blocks -= sample.base_in_use.blocks;
    }
    taker->group.in_use.bytes += sample.in_use.bytes;
    taker->group.base_in_use.bytes += sample.base_in_use.bytes;
    return taker->group;
  }

  Profile& profile_;
  std::vector<std::uint32_t> names_;    // By frame. Equal names have equal numbers.
  std::vector<std::uint32_t> classes_;  // The same for the class that has the field.
  std::map<std::vector<std::uint32_t>, Kin> kin_;
};

}  // namespace

Frame ClassFrame(std::string_view name) {
  Frame frame;
  frame.function = frame.symbol = name;
  frame.language = Language::kJava;
  return frame;
}

void GatherRetainedObjects(Profile& profile) { Gathering(profile).Run(); }

}  // namespace leakgate::model
