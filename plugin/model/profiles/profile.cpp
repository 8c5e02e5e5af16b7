#include "model/profiles/profile.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace leakgate::model {

std::pair<Group::Part, Group::Part> Group::PartsIn(const std::string& test) const {
  const auto first = std::partition_point(
      parts.begin(), parts.end(), [&test](const Sample& part) { return part.tests[0] < test; });
  return {first, std::partition_point(first, parts.end(), [&test](const Sample& part) {
            return part.tests[0] == test;
          })};
}
namespace {

void ShiftFrames(std::uint32_t shift, Sample& sample) {
  for (std::uint32_t& frame : sample.frames) frame += shift;
}

void AppendUnique(std::vector<std::string>& from, std::vector<std::string>& into) {
  for (std::string& text : from) {
    if (std::find(into.begin(), into.end(), text) == into.end()) into.push_back(std::move(text));
  }
}

}  // namespace

void AppendGroups(Profile from, Profile& into) {
  const auto shift = static_cast<std::uint32_t>(into.frames.size());
  std::move(from.frames.begin(), from.frames.end(), std::back_inserter(into.frames));
  for (Group& group : from.groups) {
    ShiftFrames(shift, group);
    for (Sample& part : group.parts) ShiftFrames(shift, part);
    into.groups.push_back(std::move(group));
  }
  AppendUnique(from.warnings, into.warnings);
  AppendUnique(from.notes, into.notes);
}

std::vector<const Sample*> SamplesOf(const Profile& profile) {
  std::vector<const Sample*> samples;
  samples.reserve(profile.groups.size());
  for (const Group& group : profile.groups) {
    if (!group.cause && group.parts.empty()) samples.push_back(&group);
    for (const Sample& part : group.parts) samples.push_back(&part);
  }
  return samples;
}

}  // namespace leakgate::model
