#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/io/palette.hpp"
#include "formats/views/source_tree.hpp"
#include "model/profiles/measure.hpp"
#include "model/profiles/profile.hpp"

namespace leakgate::formats {

struct ViewOptions {
  model::Measure measure;
  Palette palette;
  std::string source_root;
  std::string inputs;                  // What was read, for titles.
  std::optional<std::uint64_t> limit;  // Groups in text and markdown, nodes in dot. 0 for all.
};

// How much a group should worry the reader. The most urgent comes first.
enum class Urgency : std::uint8_t {
  kFailing,
  kGrowing,  // New or grown in a difference.
  kNeutral,
  kAccepted,
  kImproved,  // Shrunk or fixed in a difference.
};

// A cause's share in one test.
struct TestShare {
  const std::string* test;
  const model::Occurrence* occurrence;  // Null in a difference.
};

// The most serious first.
std::vector<TestShare> TestsOf(const model::Profile& profile, const model::Group& group);

// The largest of the stacks by which this test reached the cause.
const model::Sample& StackIn(const model::Group& group, const std::string& test);

// Suites and environments are listed beside the tests only when there is something to say.
inline bool IsWorthListing(const model::ScopeRecord& scope) {
  return scope.kind == model::ScopeKind::kTest || scope.kind == model::ScopeKind::kProgram ||
         scope.status == model::CheckStatus::kInconclusive;
}

// What the user's innermost frame called: "strdup". Empty for a dump's stack.
std::string EntryOf(const model::Group& group);

// For code review tools, which take findings with equal fingerprints for the same one. A leak in
// tests that were clean must not pass for the accepted leak of the same cause.
inline std::string ReviewFingerprint(const model::Group& group) {
  return group.fingerprint + (group.cause && group.cause->was_clean ? "-was-clean" : "");
}

// A profile made ready for the writers: ordered, totalled, and with its frames named and placed.
class View {
 public:
  View(const model::Profile& profile, ViewOptions options);

  [[nodiscard]] const model::Profile& profile() const { return profile_; }
  [[nodiscard]] const ViewOptions& options() const { return options_; }
  [[nodiscard]] model::Measure measure() const { return options_.measure; }
  [[nodiscard]] SourceTree& sources() const { return sources_; }

  // Largest first, without those that hold nothing or did not change.
  [[nodiscard]] const std::vector<const model::Group*>& groups() const { return groups_; }
  [[nodiscard]] std::vector<const model::Group*> GroupsByUrgency() const;
  [[nodiscard]] const model::Change& total() const { return total_; }

  // Why the evidence cannot be trusted.
  [[nodiscard]] const std::vector<std::string>& problems() const;

  [[nodiscard]] Urgency UrgencyOf(const model::Group& group) const;

  // The standing of a cause, or the trend in a difference. Empty for a dump's stack.
  [[nodiscard]] std::string StatusOf(const model::Group& group) const;

  [[nodiscard]] const std::string& FullName(std::uint32_t frame) const;
  [[nodiscard]] const std::string& ShortName(std::uint32_t frame) const;

  // The innermost of the user's frames, or else the innermost. Nothing for an empty stack.
  [[nodiscard]] std::optional<std::uint32_t> Culprit(const model::Group& group) const;

  // Where to point a reviewer: the innermost of the user's lines in the checkout, or else anywhere.
  [[nodiscard]] std::optional<std::uint32_t> Site(const model::Sample& stack) const;

  // The frame's file, relative if it is in the checkout.
  [[nodiscard]] std::string PathOf(const model::Frame& frame) const;

  // "src/cipher.cpp:14", or failing that the module.
  [[nodiscard]] std::string PlaceOf(const model::Frame& frame) const;

 private:
  struct FrameFacts {
    std::string full_name;
    std::string short_name;
    std::optional<bool> is_users;
  };

  [[nodiscard]] bool IsUsers(std::uint32_t frame) const;

  const model::Profile& profile_;
  ViewOptions options_;
  std::vector<const model::Group*> groups_;
  model::Change total_;
  mutable SourceTree sources_;
  mutable std::vector<FrameFacts> facts_;  // Filled in as frames are asked about.
};

}  // namespace leakgate::formats
