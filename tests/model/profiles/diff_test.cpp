#include "model/profiles/diff.hpp"

#include <gmock/gmock.h>

namespace leakgate::model {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::uint64_t kBytesPerMebibyte = 1U << 20U;

Profile Snapshot(std::uint64_t live, std::optional<std::uint64_t> footprint) {
  Profile profile;
  profile.groups.emplace_back().in_use = {live * kBytesPerMebibyte, 1};
  if (footprint) profile.footprint = *footprint * kBytesPerMebibyte;
  return profile;
}

TEST(Diff, TellsFragmentationFromALeak) {
  EXPECT_THAT(Diff(Snapshot(10, 12), Snapshot(11, 60)).notes,
              ElementsAre(HasSubstr("fragmentation")));
  EXPECT_THAT(Diff(Snapshot(10, 12), Snapshot(55, 60)).notes, ElementsAre(HasSubstr("a leak")));
  EXPECT_THAT(Diff(Snapshot(10, 12), Snapshot(9, 12)).notes, ElementsAre(HasSubstr("not grow")));
  EXPECT_THAT(Diff(Snapshot(10, {}), Snapshot(11, 60)).notes, IsEmpty());
}

TEST(Diff, KeepsTwoCallsInOneFunctionApart) {
  const auto two_calls = [](std::uint64_t first, std::uint64_t second) {
    Profile profile;
    for (const std::uint64_t bytes : {first, second}) {
      Group& group = profile.groups.emplace_back();
      group.in_use = {bytes, 1};
      group.frames = {static_cast<std::uint32_t>(profile.frames.size())};
      Frame& frame = profile.frames.emplace_back();
      frame.function = "Fill()";
      frame.offset = group.frames[0];
    }
    return profile;
  };
  std::vector<Trend> trends;
  for (const Group& group : Diff(two_calls(8, 16), two_calls(16, 8)).groups) {
    trends.push_back(TrendOf(group, {}));
  }
  EXPECT_THAT(trends, ElementsAre(Trend::kGrown, Trend::kShrunk));
}

}  // namespace
}  // namespace leakgate::model
