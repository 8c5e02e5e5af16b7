#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/blocks/epochs.hpp"
#include "runtime/core/address.hpp"
#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::runtime {

enum class BlockState : std::uint8_t {
  kLive,
  kRoot,     // Ignored or suppressed: never a finding, and it keeps what it points to alive.
  kSettled,  // Already reported or excused: never a finding again.
  kOwn,      // One of leakgate's objects. They are full of addresses, and are never scanned.
};

struct Block {
  Address begin = 0;
  std::size_t size = 0;  // As requested.
  StackId stack = kEmptyStack;
  ContextId context = kNoContext;
  BlockState state = BlockState::kLive;
  bool uses_slack = false;  // The program asked for its usable size, and may use all of that.
  bool has_altered_pages = false;  // See altered_pages.hpp.
};

// Whether the JVM allocated this for itself. Such memory is never a finding, and is not scanned
// either, because it is full of stale pointers.
inline bool IsJvmOrigin(StackId stack, ContextId context) {
  return Unlikely(context == kNoContext) && stack != kEmptyStack &&
         stack_depot[stack].is_java_frame();
}
inline bool IsJvmBlock(const Block& block) { return IsJvmOrigin(block.stack, block.context); }

inline Range ExtentOf(const Block& block) { return {block.begin, block.begin + block.size}; }

inline bool ByAddress(const Block& left, const Block& right) { return left.begin < right.begin; }

}  // namespace leakgate::runtime
