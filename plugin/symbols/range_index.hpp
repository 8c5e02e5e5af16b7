#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace leakgate::symbols {

// Address ranges that may overlap. Add them all, call Sort, then Find.
template <typename Value>
class RangeIndex {
 public:
  void Add(std::uint64_t start, std::uint64_t end, Value value) {
    if (start < end) entries_.push_back({start, end, end, entries_.size(), std::move(value)});
  }

  void Sort() {
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
      return a.start != b.start ? a.start < b.start : a.order < b.order;
    });
    std::uint64_t max_end = 0;
    for (Entry& entry : entries_) entry.max_end = max_end = std::max(max_end, entry.end);
  }

  // The ranges that hold `address` and start nearest to it, in the order they were added.
  [[nodiscard]] std::vector<const Value*> FindAll(std::uint64_t address) const {
    auto entry = std::upper_bound(entries_.begin(), entries_.end(), address,
                                  [](std::uint64_t a, const Entry& b) { return a < b.start; });
    std::vector<const Value*> found;
    std::uint64_t nearest = 0;
    while (entry != entries_.begin()) {
      --entry;
      if (entry->max_end <= address || entry->start < nearest) break;
      if (address >= entry->end) continue;
      nearest = entry->start;
      found.push_back(&entry->value);
    }
    std::reverse(found.begin(), found.end());
    return found;
  }

  [[nodiscard]] const Value* Find(std::uint64_t address) const {
    const std::vector<const Value*> found = FindAll(address);
    return found.empty() ? nullptr : found.front();
  }

 private:
  struct Entry {
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t max_end;  // The highest end of this entry and all before it.
    std::size_t order;
    Value value;
  };
  std::vector<Entry> entries_;
};

}  // namespace leakgate::symbols
