#include "runtime/scan/trace.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "runtime/blocks/settings.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

constexpr std::array kRootNames{"globals",          "a stack",
                                "registers",        "thread-locals",
                                "a thread's value", "a declared root",
                                "a given root",     "a mapping",
                                "an ignored block", "a loader block",
                                "the kernel",       "an unaligned word",
                                "an offset",        "spare storage that may be in use"};
static_assert(kRootNames.size() == static_cast<std::size_t>(Root::Kind::kSpareStorage) + 1);

// One line of the trace, written when it is destroyed.
class TraceLine {
 public:
  TraceLine() { *this << "leakgate trace: "; }
  TraceLine(const TraceLine&) = delete;
  TraceLine& operator=(const TraceLine&) = delete;
  ~TraceLine() {
    *end_++ = '\n';
    kernel::Write(STDERR_FILENO, std::string_view(text_.data(), end_ - text_.data()));
  }

  TraceLine& operator<<(std::string_view text) {
    end_ =
        std::copy_n(text.begin(), std::min<std::size_t>(text.size(), &text_.back() - end_), end_);
    return *this;
  }
  TraceLine& operator<<(std::size_t number) { return Number(number, 10); }
  TraceLine& operator<<(void* address) { return (*this << "0x").Number(AddressOf(address), 16); }
  TraceLine& operator<<(const Block& block) {
    return *this << "block " << PointerTo(block.begin) << " (" << block.size << " bytes)";
  }

 private:
  TraceLine& Number(std::size_t number, int base) {
    end_ = std::to_chars(end_, &text_.back(), number, base).ptr;
    return *this;
  }

  std::array<char, 256> text_{};
  char* end_ = text_.data();
};

void TraceChain(const Marker& marker, const MappedVector<Root>& roots, HolderLink link) {
  constexpr int kMostLinks = 16;
  TraceLine() << link.block << " is reached";
  for (int count = 0; !link.from_root; ++count) {
    void* pointer = PointerTo(link.pointer_address);
    link = marker.LinkTo(link.holder);
    if (count < kMostLinks) TraceLine() << "  from " << pointer << " in " << link.block;
  }
  const Root& root = roots[link.holder];
  TraceLine line;
  line << "  from " << PointerTo(link.pointer_address) << " in "
       << kRootNames[static_cast<std::size_t>(root.kind)] << " at " << PointerTo(root.extent.begin);
  if (root.tid != 0) line << ", of thread " << static_cast<std::size_t>(root.tid);
}

}  // namespace

void TraceDeadWord(Address address, const Block& target, const char* reason) {
  if (!settings.traces_scans.load(std::memory_order_relaxed)) return;
  TraceLine() << target << " is not held by " << PointerTo(address) << ", which is " << reason;
}

void TraceUserOfStorage(Address address, const Block& buffer) {
  if (!settings.traces_scans.load(std::memory_order_relaxed)) return;
  TraceLine() << buffer << " may be in use through " << PointerTo(address);
}

void TraceSearch(const char* kind, const Marker& marker, const MappedVector<Root>& roots,
                 const MappedVector<Block>& suspects) {
  if (!settings.traces_scans.load(std::memory_order_relaxed)) return;
  TraceLine() << kind << " marked " << marker.marked_blocks() << " blocks";
  for (std::size_t index = 0; index < marker.marked_blocks(); ++index) {
    const HolderLink link = marker.LinkTo(index);
    if (std::binary_search(suspects.begin(), suspects.end(), link.block, ByAddress)) {
      TraceChain(marker, roots, link);
    }
  }
  for (const Block& suspect : suspects) {
    if (!block_table.IsMarked(suspect.begin)) TraceLine() << suspect << " is not reached";
  }
}

}  // namespace leakgate::runtime
