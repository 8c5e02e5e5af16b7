#include "model/profiles/diff.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>
#include <utility>

#include "model/profiles/frame_label.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

// The folder is left out: Android installs each version of an app in a new one.
std::string PlaceOf(const Frame& frame) {
  return std::string(BaseName(frame.module)) + '\0' + std::to_string(frame.offset) + '\0' +
         frame.function + (frame.is_shared ? "\n" : "");
}

// Gives equal keys to groups that are the same cause.
class Keys {
 public:
  Keys(const std::vector<Frame>& frames, std::string (*identify)(const Frame&)) {
    std::unordered_map<std::string, std::size_t> numbers;
    frame_keys_.reserve(frames.size());
    for (const Frame& frame : frames) {
      const std::size_t number = numbers.emplace(identify(frame), numbers.size()).first->second;
      frame_keys_.push_back(std::to_string(number) + ' ');
    }
  }

  [[nodiscard]] std::string Of(const Group& group) const {
    if (group.cause) return '#' + group.fingerprint;
    std::string key;
    for (const std::uint32_t frame : group.frames) key += frame_keys_[frame];
    return key;
  }

 private:
  std::vector<std::string> frame_keys_;
};

void TurnIntoBase(Sample& sample) {
  sample.base_in_use = std::exchange(sample.in_use, {});
  sample.base_allocated = std::exchange(sample.allocated, {});
}

void Absorb(Group& group, const Group& other) {
  group.in_use += other.in_use;
  group.allocated += other.allocated;
  group.base_in_use += other.base_in_use;
  group.base_allocated += other.base_allocated;
  const auto added = group.parts.insert(group.parts.end(), other.parts.begin(), other.parts.end());
  std::inplace_merge(
      group.parts.begin(), added, group.parts.end(),
      [](const Sample& left, const Sample& right) { return left.tests < right.tests; });
  std::set<std::string> tests(group.tests.begin(), group.tests.end());
  tests.insert(other.tests.begin(), other.tests.end());
  group.tests.assign(tests.begin(), tests.end());
}

struct Sided {
  Group group;
  bool in_old;
  bool in_new;
};

// Where unpaired old and new groups have the same key, merges them all into the first of them.
void Pair(const Keys& keys, std::vector<Sided>& groups) {
  struct Match {
    Sided* first = nullptr;
    bool in_old = false;
    bool in_new = false;
  };
  std::unordered_map<std::string, Match> matches;
  std::vector<std::pair<Sided*, const Match*>> candidates;
  for (Sided& sided : groups) {
    if (sided.in_old == sided.in_new) continue;
    Match& match = matches.emplace(keys.Of(sided.group), Match{&sided}).first->second;
    (sided.in_old ? match.in_old : match.in_new) = true;
    candidates.emplace_back(&sided, &match);
  }
  for (const auto& [sided, match] : candidates) {
    if (!match->in_old || !match->in_new) continue;
    if (sided != match->first) Absorb(match->first->group, sided->group);
    sided->in_old = sided->in_new = sided == match->first;
  }
}

// Lists only the tests whose amounts changed, if any did. Unchanged tests would bury them.
void KeepTestsThatChanged(Group& group) {
  std::vector<std::string> changed;
  for (const std::string& test : group.tests) {
    if (!ChangeInTest(group, test).empty()) changed.push_back(test);
  }
  if (!changed.empty()) group.tests = std::move(changed);
}

void WarnOfTestsThatDidNotRun(const Summary& old_run, Profile& difference) {
  const auto& scopes = difference.run->scopes;
  std::vector<std::string> missing;
  for (const auto& [name, scope] : old_run.scopes) {
    if (scope.kind != ScopeKind::kTest || scope.status != CheckStatus::kChecked) continue;
    const auto found = scopes.find(name);
    if (found == scopes.end() || found->second.status != scope.status) missing.push_back(name);
  }
  if (missing.empty()) return;
  difference.warnings.push_back("the new run did not check " + FormatCount(missing.size(), "test") +
                                " of the old one, such as " + missing[0] +
                                ", so what those leak shows as fixed");
}

std::string SignedBytes(std::int64_t bytes) {
  return (bytes < 0 ? "-" : "+") + FormatCount(Magnitude(bytes), "byte");
}

bool IsJvmsOwn(const Group& group, const std::vector<Frame>& frames) {
  return group.frames.size() == 1 && RoleOf(frames[group.frames[0]]) == FrameRole::kJvm;
}

std::string ExplainFootprint(std::int64_t footprint_change, std::int64_t live_change,
                             std::int64_t jvm_change) {
  const std::string figures = "The allocator's footprint changed by " +
                              SignedBytes(footprint_change) + " and live blocks by " +
                              SignedBytes(live_change) + ". ";
  // Allocators take memory from the system in steps, so a smaller rise means nothing.
  constexpr std::int64_t kStep = std::int64_t{1} << 20U;
  if (footprint_change > kStep && live_change < footprint_change / 2) {
    return figures +
           "Most of the growth is not in live blocks: it is fragmentation, or freed memory that "
           "the allocator keeps.";
  }
  if (live_change > 0 && jvm_change > live_change / 2) {
    return figures +
           "Most of the growth is in the JVM's own blocks, as when it compiles code or loads "
           "classes.";
  }
  return figures + (live_change > 0 ? "The growth is in live blocks, as with a leak."
                                    : "Live blocks did not grow.");
}

}  // namespace

Profile Diff(Profile old_profile, Profile new_profile) {
  Profile difference = std::move(new_profile);
  difference.is_difference = true;
  difference.has_allocated = difference.has_allocated && old_profile.has_allocated;
  difference.base_footprint = old_profile.footprint;
  difference.base_processes = std::move(old_profile.processes);
  if (old_profile.run && difference.run) {
    WarnOfTestsThatDidNotRun(*old_profile.run, difference);
    for (const std::string& doubt : old_profile.run->doubts)
      difference.run->doubts.push_back("in the old run, " + doubt);
  }

  for (Group& group : old_profile.groups) {
    TurnIntoBase(group);
    for (Sample& part : group.parts) TurnIntoBase(part);
  }
  // New groups come first, so that a merged pair shows the new build's line numbers.
  const std::size_t new_count = difference.groups.size();
  AppendGroups(std::move(old_profile), difference);
  std::vector<Sided> groups;
  groups.reserve(difference.groups.size());
  for (Group& group : difference.groups) {
    const bool is_new = groups.size() < new_count;
    groups.push_back({std::move(group), !is_new, is_new});
  }

  Pair(Keys(difference.frames, PlaceOf), groups);
  Pair(Keys(difference.frames, FullLabel), groups);

  difference.groups.clear();
  std::int64_t live_change = 0;
  std::int64_t jvm_change = 0;
  for (Sided& sided : groups) {
    if (!sided.in_old && !sided.in_new) continue;
    KeepTestsThatChanged(sided.group);
    const std::int64_t change = Measure{}.ValueOf(sided.group);
    live_change = WrappingSum(live_change, change);
    if (IsJvmsOwn(sided.group, difference.frames)) jvm_change = WrappingSum(jvm_change, change);
    difference.groups.push_back(std::move(sided.group));
  }
  if (difference.footprint && difference.base_footprint) {
    const auto change =
        static_cast<std::int64_t>(*difference.footprint - *difference.base_footprint);
    difference.notes.push_back(ExplainFootprint(change, live_change, jvm_change));
  }
  return difference;
}

void CombineEqualStacks(Profile& profile) {
  const Keys keys(profile.frames, PlaceOf);
  std::unordered_map<std::string, std::size_t> indexes;
  for (Group& group : std::exchange(profile.groups, {})) {
    const auto [entry, added] = indexes.emplace(keys.Of(group), profile.groups.size());
    if (added) {
      profile.groups.push_back(std::move(group));
    } else {
      Absorb(profile.groups[entry->second], group);
    }
  }
}

Change ChangeInTest(const Group& group, const std::string& test) {
  Change change;
  for (auto [part, end] = group.PartsIn(test); part != end; ++part) {
    change += Measure{}.ChangeOf(*part);
  }
  return change;
}

Trend TrendOf(const Group& group, Measure measure) {
  const Change change = measure.ChangeOf(group);
  if (change.empty()) return Trend::kUnchanged;
  const auto is_nothing = [](const Amount& amount) { return (amount.bytes | amount.blocks) == 0; };
  if (is_nothing(measure.Before(group))) return Trend::kNew;
  if (is_nothing(measure.After(group))) return Trend::kFixed;
  const std::int64_t value = measure.ValueOf(group);
  return (value != 0 ? value : WrappingSum(change.bytes, change.blocks)) > 0 ? Trend::kGrown
                                                                             : Trend::kShrunk;
}

std::string_view TrendName(Trend trend) {
  constexpr std::array<std::string_view, 5> kNames = {"new", "grown", "shrunk", "fixed",
                                                      "unchanged"};
  return kNames.at(static_cast<std::size_t>(trend));
}

}  // namespace leakgate::model
