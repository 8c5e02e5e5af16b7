#pragma once

// A dead slot of a stack often holds an old pointer whose low bytes a narrower variable has
// overwritten, and so points into the middle of some block. Where that block is a suspect that the
// scanning thread allocated, and the stack is another thread's, the word is faint evidence.

#include <sys/types.h>

#include <algorithm>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/heap/block.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

class FaintWords {
 public:
  // `suspects` is sorted by address.
  FaintWords(const MappedVector<Block>& suspects, pid_t scanning_thread)
      : suspects_(suspects), scanning_thread_(scanning_thread) {}

  // True if `value`, which lies in `root` and points into `block`, is such a word.
  bool Notice(const Root& root, Address value, const Block& block) {
    const bool is_faint =
        (root.kind == Root::Kind::kStack || root.kind == Root::Kind::kRegisters) &&
        root.tid != scanning_thread_ && value != block.begin &&
        std::binary_search(suspects_.begin(), suspects_.end(), block, ByAddress) &&
        GetThreadHistory(GetContext(block.context).thread).tid == scanning_thread_;
    noticed_any_ |= is_faint;
    return is_faint;
  }

  [[nodiscard]] bool noticed_any() const { return noticed_any_; }

 private:
  const MappedVector<Block>& suspects_;
  pid_t scanning_thread_;
  bool noticed_any_ = false;
};

}  // namespace leakgate::runtime
