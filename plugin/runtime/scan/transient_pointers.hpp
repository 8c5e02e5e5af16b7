#pragma once

// Two kinds of word on another thread's stack are faint evidence that a suspect is held, and a scan
// gives them time to go away. One belongs to a thread that is running: often a worker that has
// reported its job as done, and is about to let go of it. The other points into the middle of a
// block that the scanning thread allocated: often an old pointer whose low bytes a narrower
// variable has overwritten.

#include <sys/types.h>

#include <algorithm>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

class TransientPointers {
 public:
  // `suspects` is sorted by address.
  TransientPointers(const MappedVector<Block>& suspects, pid_t scanning_thread)
      : suspects_(suspects), scanning_thread_(scanning_thread) {}

  // True if `value`, which lies in `root` and points into `block`, is such a word.
  bool Notice(const Root& root, Address value, const Block& block) {
    const bool is_transient =
        root.is_stack_or_registers() && root.tid != scanning_thread_ &&
        std::binary_search(suspects_.begin(), suspects_.end(), block, ByAddress) &&
        (root.is_running ||
         (value != block.begin &&
          GetThreadHistory(GetContext(block.context).thread).tid == scanning_thread_));
    noticed_any_ |= is_transient;
    return is_transient;
  }

  [[nodiscard]] bool noticed_any() const { return noticed_any_; }

 private:
  const MappedVector<Block>& suspects_;
  pid_t scanning_thread_;
  bool noticed_any_ = false;
};

}  // namespace leakgate::runtime
