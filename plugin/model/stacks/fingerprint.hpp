#pragma once

#include <string>
#include <vector>

#include "model/values/finding.hpp"
#include "model/values/frame.hpp"
#include "model/values/kind.hpp"

namespace leakgate::model {

// The names that tell one cause from another, innermost first: up to three of the user's frames
// below the test body, or the test body itself when it allocates directly.
std::vector<std::string> CauseFrames(const Stack& frames);

// Twelve hexadecimal digits.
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
