#include "attach/own_pages.hpp"

#include <array>
#include <atomic>

namespace leakgate::attach {
namespace {

// Without a lock, since a thread can be stopped anywhere. A range that is missing only hides leaks.
struct OwnRange {
  std::atomic<runtime::Address> begin;
  std::atomic<runtime::Address> end;
};
std::array<OwnRange, 1U << 14> own_ranges;

void NoteOwnPages(runtime::Range range, bool is_mapped) {
  for (OwnRange& own : own_ranges) {
    runtime::Address wanted = is_mapped ? 0 : range.begin;
    if (own.begin.load() != wanted) continue;
    if (is_mapped && !own.begin.compare_exchange_strong(wanted, range.begin)) continue;
    own.end.store(is_mapped ? range.end : 0);
    if (!is_mapped) own.begin.store(0);
    return;
  }
}

}  // namespace

void WatchOwnPages() { runtime::page_observer = NoteOwnPages; }

void ListOwnPages(runtime::MappedVector<runtime::Range>& ranges) {
  // Growing the list would move some of the pages.
  ranges.Resize(ranges.size() + own_ranges.size());
  runtime::Range* next = ranges.end() - own_ranges.size();
  for (const OwnRange& own : own_ranges) *next++ = {own.begin.load(), own.end.load()};
}

}  // namespace leakgate::attach
