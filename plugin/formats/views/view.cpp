#include "formats/views/view.hpp"

#include <algorithm>
#include <utility>

#include "model/profiles/diff.hpp"
#include "model/profiles/frame_label.hpp"
#include "model/stacks/frame_role.hpp"
#include "model/stacks/user_stack.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {

using model::Group;

std::vector<TestShare> TestsOf(const model::Profile& profile, const Group& group) {
  const bool judged = group.cause && !profile.is_difference;
  std::vector<TestShare> shares;
  shares.reserve(group.tests.size());
  for (const std::string& test : group.tests) {
    shares.push_back({&test, judged ? &group.cause->scopes.at(test) : nullptr});
  }
  if (!judged) return shares;
  std::stable_sort(shares.begin(), shares.end(), [](const TestShare& left, const TestShare& right) {
    return left.occurrence->standing < right.occurrence->standing;
  });
  return shares;
}

const model::Sample& StackIn(const Group& group, const std::string& test) {
  const auto [first, end] = group.PartsIn(test);
  if (first == end) return group;
  return *first;
}

std::string EntryOf(const Group& group) {
  return group.cause ? model::EntryName(group.cause->example.frames) : "";
}

View::View(const model::Profile& profile, ViewOptions options)
    : profile_(profile),
      options_(std::move(options)),
      sources_(options_.source_root),
      facts_(profile.frames.size()) {
  for (const Group& group : profile.groups) {
    const model::Change change = measure().ChangeOf(group);
    if (!profile.counts_objects()) total_ += change;
    if (!change.empty()) groups_.push_back(&group);
  }
  if (profile.counts_objects()) {
    for (const model::Sample* part : model::SamplesOf(profile)) total_ += measure().ChangeOf(*part);
  }
  const auto size = [this](const Group* group) {
    const model::Change change = measure().ChangeOf(*group);
    return std::pair(measure().ValueOf(change), measure().objects ? change.bytes : change.blocks);
  };
  std::stable_sort(groups_.begin(), groups_.end(), [&](const Group* left, const Group* right) {
    if (size(left) != size(right)) return size(left) > size(right);
    return left->fingerprint < right->fingerprint;
  });
}

std::vector<const Group*> View::GroupsByUrgency() const {
  std::vector<const Group*> groups = groups_;
  std::stable_sort(groups.begin(), groups.end(), [this](const Group* left, const Group* right) {
    return UrgencyOf(*left) < UrgencyOf(*right);
  });
  return groups;
}

const std::vector<std::string>& View::problems() const {
  static const std::vector<std::string> kNone;
  return profile_.run ? profile_.run->doubts : kNone;
}

Urgency View::UrgencyOf(const Group& group) const {
  if (profile_.is_difference) {
    const bool grew = model::TrendOf(group, measure()) <= model::Trend::kGrown;
    return grew ? Urgency::kGrowing : Urgency::kImproved;
  }
  if (!group.cause) return Urgency::kNeutral;
  if (model::Fails(group.cause->standing)) return Urgency::kFailing;
  const bool accepted = group.cause->standing == model::Standing::kAccepted;
  return accepted ? Urgency::kAccepted : Urgency::kNeutral;
}

std::string View::StatusOf(const Group& group) const {
  if (profile_.is_difference) return std::string(TrendName(model::TrendOf(group, measure())));
  return group.cause ? std::string(model::StandingName(group.cause->standing)) : "";
}

const std::string& View::FullName(std::uint32_t frame) const {
  std::string& name = facts_[frame].full_name;
  if (name.empty()) name = model::FullLabel(profile_.frames[frame]);
  return name;
}

const std::string& View::ShortName(std::uint32_t frame) const {
  std::string& name = facts_[frame].short_name;
  if (name.empty()) name = model::ShortLabel(profile_.frames[frame]);
  return name;
}

bool View::IsUsers(std::uint32_t frame) const {
  std::optional<bool>& is_users = facts_[frame].is_users;
  if (!is_users) is_users = model::RoleOf(profile_.frames[frame]) == model::FrameRole::kUser;
  return *is_users;
}

std::optional<std::uint32_t> View::Culprit(const Group& group) const {
  if (group.frames.empty()) return std::nullopt;
  if (profile_.counts_objects()) return group.frames[0];
  for (const std::uint32_t frame : group.frames) {
    if (IsUsers(frame)) return frame;
  }
  return group.frames[0];
}

std::optional<std::uint32_t> View::Site(const model::Sample& stack) const {
  std::optional<std::uint32_t> outside;
  for (const std::uint32_t index : stack.frames) {
    const model::Frame& frame = profile_.frames[index];
    if (frame.file.empty() || frame.line == 0 || !IsUsers(index)) continue;
    if (sources_.RelativePath(frame)) return index;
    if (!outside) outside = index;
  }
  return outside;
}

std::string View::PathOf(const model::Frame& frame) const {
  return sources_.RelativePath(frame).value_or(frame.file);
}

std::string View::PlaceOf(const model::Frame& frame) const {
  if (!frame.file.empty()) {
    return PathOf(frame) + (frame.line == 0 ? "" : ":" + std::to_string(frame.line));
  }
  // The label of a frame without a name has the module already.
  return frame.function.empty() ? "" : std::string(model::BaseName(frame.module));
}

}  // namespace leakgate::formats
