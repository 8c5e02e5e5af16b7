#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/stacks/cause.hpp"
#include "model/values/finding.hpp"
#include "model/values/frame.hpp"
#include "model/values/kind.hpp"

namespace leakgate::model {

// Users keep values made from this hash in their baselines, so it must never change.
std::uint64_t StableHash(std::string_view bytes);

// A stable hash of a cause, as twelve hexadecimal digits.
std::string FingerprintOfCause(Kind kind, const std::vector<std::string>& cause_frames);

inline std::string Fingerprint(Kind kind, const Stack& frames) {
  return FingerprintOfCause(kind, CauseFrames(frames));
}

// Equal for stacks that end in the same three functions, whoever called those.
inline std::string ShortFingerprint(Kind kind, const Stack& frames) {
  return FingerprintOfCause(kind, ShortCause(frames));
}

// A finding without a stack keeps the fingerprint that it came with, if any.
inline std::string Fingerprint(const Finding& finding) {
  if (finding.frames.empty() && !finding.fingerprint.empty()) return finding.fingerprint;
  return Fingerprint(finding.kind, finding.frames);
}

}  // namespace leakgate::model
