#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/process/memory_reader.hpp"

namespace leakgate::runtime {

// Searches memory for the values in a sorted list, and on destruction removes those it has found.
// This lets a handle that is not a block, such as a JNI resource, be judged like one: it is lost if
// no reachable memory holds it.
class WatchedValues {
 public:
  explicit WatchedValues(MappedVector<Address>& values) : values_(values), unmet_(values.size()) {
    for (std::size_t index = 0; index < unmet_; ++index) met_.Append(false);
  }
  WatchedValues(const WatchedValues&) = delete;
  WatchedValues& operator=(const WatchedValues&) = delete;
  ~WatchedValues() {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < met_.size(); ++index) {
      if (!met_[index]) values_[kept++] = values_[index];
    }
    values_.Resize(kept);
  }

  [[nodiscard]] bool all_met() const { return unmet_ == 0; }

  void LookIn(Range range, MemoryReader& reader) {
    if (all_met() || met_.size() != values_.size()) return;
    const Range span{values_[0], values_[values_.size() - 1] + 1};
    reader.ForEachWord(range, [&](Address, Address word) {
      if (!span.Contains(word)) return;
      const std::size_t index =
          std::lower_bound(values_.begin(), values_.end(), word) - values_.begin();
      if (values_[index] != word || met_[index]) return;
      met_[index] = true;
      --unmet_;
    });
  }

 private:
  MappedVector<Address>& values_;
  MappedVector<bool> met_;
  std::size_t unmet_;
};

}  // namespace leakgate::runtime
