#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/values/finding.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::model {

// What one stack holds.
struct Sample {
  Kind kind = Kind::kLive;
  std::vector<std::uint32_t> frames;  // Indexes into Profile::frames, innermost first.
  Amount in_use;
  Amount allocated;    // Freed blocks included. Meaningful only if Profile::has_allocated.
  Amount base_in_use;  // In a difference, the old figures.
  Amount base_allocated;
  std::vector<std::string> tests;  // Sorted.
};

// Everything that one cause, or one stack of a dump, accounts for.
struct Group : Sample {
  std::string fingerprint;
  // Only from reports. `frames` is then the stack of its example.
  std::shared_ptr<const Cause> cause;
  // For a cause: one sample for each stack in each test, sorted by test. For Java objects: their
  // own sample, and those of the objects that they retain.
  std::vector<Sample> parts;
  std::int64_t retained_bytes = 0;  // By Java objects, including what other groups count.

  using Part = std::vector<Sample>::const_iterator;
  // Those of `parts` that are in this test.
  [[nodiscard]] std::pair<Part, Part> PartsIn(const std::string& test) const;
};

// One process in a capture of `ps vg` or `svmon -P`.
struct ProcessSize {
  std::uint64_t pid = 0;
  std::string command;
  std::uint64_t private_bytes = 0;
  std::uint64_t resident_bytes = 0;
  std::uint64_t virtual_bytes = 0;
};

// What a profile counts. Only like can be compared with like.
enum class Contents : std::uint8_t {
  kBlocks,
  kJavaObjects,  // By class and path.
  kJavaClasses,  // Objects by class alone.
  kJvmMemory,
};

// What the command's views work on, whether it came from test reports or from a heap dump.
struct Profile {
  std::string format;  // "leakgate", "android", "jemalloc" and so on.
  Contents contents = Contents::kBlocks;
  bool has_allocated = false;
  std::vector<Frame> frames;  // Shared, because a dump repeats few frames in many stacks.
  std::vector<Group> groups;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;  // Whole sentences on what the figures mean.
  // Bytes that the allocator held from the system, if the dump says.
  std::optional<std::uint64_t> footprint;
  // Only in a capture of processes. Each also has a group, of its private bytes.
  std::vector<ProcessSize> processes;
  std::vector<ProcessSize> base_processes;

  std::optional<Summary> run;  // Only from reports. Its causes have moved into the groups.
  bool has_baseline = false;
  bool is_difference = false;
  std::optional<std::uint64_t> base_footprint;

  [[nodiscard]] bool counts_objects() const {
    return contents == Contents::kJavaObjects || contents == Contents::kJavaClasses;
  }
};

// Takes over the groups, warnings and notes of `from`.
void AppendGroups(Profile from, Profile& into);

// The parts of each group, or the group itself if it has none, for views of whole stacks.
std::vector<const Sample*> SamplesOf(const Profile& profile);

}  // namespace leakgate::model
