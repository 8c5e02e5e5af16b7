#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "model/values/frame.hpp"
#include "model/values/kind.hpp"

namespace leakgate::model {

// For findings that have no size, `bytes` is 0 and `blocks` counts the handles.
struct Amount {
  std::uint64_t bytes = 0;
  std::uint64_t blocks = 0;

  // Saturates, so that an overflowing sum never looks small.
  Amount& operator+=(const Amount& other) {
    bytes += std::min(other.bytes, ~bytes);
    blocks += std::min(other.blocks, ~blocks);
    return *this;
  }
};

// One link in the chain from a root to a retained block.
struct Holder {
  std::string description;  // "the global Registry::entries", "a block of 48 bytes".
  Stack frames;             // Where that block was allocated. Empty for a root.
};

// One piece of evidence about a leak: "Last held in Packet::payload, ... of a block freed".
struct Clue {
  std::string description;
  Stack frames;  // Where that happened, if anywhere. Only the user's frames.
};

// What is known about a finding besides its stack. Any part can be missing.
struct Explanation {
  std::string source;    // The line that allocated, without the text of its string literals.
  std::string contents;  // The start of the block, if that is text. No report stores it.
  std::vector<Clue> clues;
  std::string advice;
  std::string suppression;   // A LeakSanitizer rule that covers this cause and little else.
  std::string member;        // The one that the clues point to. No report stores it.
  bool lacks_frees = false;  // The option `explain` might show a last holder.
};

// What one stack left behind in one scope.
struct Finding {
  Kind kind = Kind::kLost;
  // Starts with the hooked function (`malloc`, `operator new(unsigned long)`, `NewGlobalRef`)
  // and runs outward, untrimmed.
  Stack frames;
  Amount total;     // Direct and indirect.
  Amount indirect;  // The part of `total` that is reachable only through the direct blocks.
  std::vector<std::string> notes;  // Whole sentences: the thread, a descriptor's path, a remedy.
  std::vector<Holder> holders;     // Root first.
  // Other tests that started, and left running, a thread that had a part in this finding.
  std::set<std::string> thread_starters;
  // If a direct block is in a cycle: the ShortFingerprint of blocks that it leads to. Baselines of
  // formats 1 and 2 took any block of a cycle for its direct leak.
  std::set<std::string> cycle_fingerprints;
  Explanation explanation;
  std::string fingerprint;
};

}  // namespace leakgate::model
