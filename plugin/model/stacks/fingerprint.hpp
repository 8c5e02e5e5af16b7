#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/finding.hpp"
#include "model/values/frame.hpp"
#include "model/values/kind.hpp"

namespace leakgate::model {

// A cause is one bug, however many tests reach it. These are the names that identify it, innermost
// first: up to three of the user's frames that the test body called, or the test body itself if it
// allocates directly.
std::vector<std::string> CauseFrames(const Stack& frames);

// A stored cause as CauseFrames gives it today. A release that did not know a framework kept its
// numbered test bodies in a cause, and the frames outside them.
std::vector<std::string> UpgradeCause(std::vector<std::string> names);

// Users keep values made from this hash in their baselines, so it must never change.
std::uint64_t StableHash(std::string_view bytes);

// A stable hash of a cause, as twelve hexadecimal digits.
std::string FingerprintOfCause(Kind kind, const std::vector<std::string>& cause_frames);

inline std::string Fingerprint(Kind kind, const Stack& frames) {
  return FingerprintOfCause(kind, CauseFrames(frames));
}

// A finding without a stack keeps the fingerprint that it came with, if any.
inline std::string Fingerprint(const Finding& finding) {
  if (finding.frames.empty() && !finding.fingerprint.empty()) return finding.fingerprint;
  return Fingerprint(finding.kind, finding.frames);
}

}  // namespace leakgate::model
