#pragma once

// A transient pointer is a word in another thread's stack or registers that is only weak evidence
// that a suspect is held. A scan can skip such words, and its caller then gives them time to go
// away. There are two kinds:
// - Any pointer of a running thread. Often a worker has reported its job as done, and is about to
//   drop the pointer.
// - A pointer into the middle of a block that the scanning thread allocated. Often it is a stale
//   pointer whose low bytes a narrower variable has overwritten.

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

  // True if `value`, which lies in `root` and points into `block`, is a transient pointer.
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
