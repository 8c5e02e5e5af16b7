#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/profiles/profile.hpp"

namespace leakgate::model {

enum class Presence : std::uint8_t { kRunning, kStarted, kEnded };

// One process of a capture. In a difference the sizes are NEW less OLD.
struct RankedProcess {
  const ProcessSize* latest = nullptr;
  Presence presence = Presence::kRunning;
  std::int64_t private_bytes = 0;
  std::int64_t resident_bytes = 0;
  std::int64_t virtual_bytes = 0;
};

// The name of the single frame in a process's group, such as "java [pid 42]". It includes the
// command, so that a reused pid counts as another process.
std::string LabelOf(const ProcessSize& process);

// The processes whose groups are still in the profile after filtering, largest first. In a
// difference, those that only one capture lists come last, since they did not grow.
std::vector<RankedProcess> RankProcesses(const Profile& profile);

}  // namespace leakgate::model
