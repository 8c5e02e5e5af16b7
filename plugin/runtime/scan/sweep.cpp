#include "runtime/scan/sweep.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/address_review.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/handles/mappings.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/kernel.hpp"
#include "runtime/process/heap_pages.hpp"
#include "runtime/process/memory_reader.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/scan/declared_roots.hpp"
#include "runtime/scan/roots.hpp"

namespace leakgate::runtime {
namespace {

// Threads are not stopped, so their stack pointers are unknown. This much of each stack is read.
constexpr std::size_t kStackReach = 1 << 20;

// Global, because malloc's caller may have little stack left. One thread sweeps at a time.
std::array<Address, 1024> pointers;
std::array<Range, 16> upcoming;

// Whether any of kCount words has bits 32 to 47 as an address in `wanted` has. Large blocks mostly
// hold no pointer, and this passes over them three times as fast.
template <std::size_t kCount>
bool MayPointInto(Range wanted, const Address* words) {
  using Quarters = std::uint16_t __attribute__((vector_size(16)));
  const auto least = static_cast<std::uint16_t>(wanted.begin >> 32);
  const auto spread = static_cast<std::uint16_t>((wanted.end >> 32) - least);
  using Flags = std::int16_t __attribute__((vector_size(16)));
  Flags hits{};
#pragma GCC unroll 32
  for (std::size_t index = 0; index < kCount; index += 2) {
    hits |= Load<Quarters>(AddressOf(words + index)) - least <= spread;
  }
  return (hits[2] | hits[6]) != 0;
}

// The stack never shrinks, so the search goes on where the last one ended.
Range MappedMainStack() {
  static std::size_t depth = 0;
  const Address top = AlignUp(c_library.main_stack_top, PageSize());
  while (depth < kStackReach && IsMapped(top - depth - PageSize())) depth += PageSize();
  return {top - depth, top};
}

class Sweeper {
 public:
  explicit Sweeper(AddressReview& review) : review_(review) {
    reader_.ReadAheadIn(small_heap.extent());
  }

  // A block is read some time after it was met, by when it has arrived in the processor's cache.
  void ReadLiveBlocks() {
    std::size_t count = 0;
    upcoming.fill({});
    block_table.ForEach([&](const Block& block) {
      AddressReview::KeepBlock(block);
      // No scan reads these either.
      if (block.state == BlockState::kOwn || IsJvmBlock(block)) return;
      for (const Address offset : {0, 64, 128, 192}) {
        __builtin_prefetch(PointerTo(block.begin + std::min(offset, block.size)));
      }
      Read(std::exchange(upcoming[count++ % upcoming.size()], ExtentOf(block)));
    });
    for (std::size_t left = 0; left < upcoming.size(); ++left)
      Read(upcoming[(count + left) % upcoming.size()]);
    work_ += count * sizeof(Block);
  }

  void ReadGlobals() {
    MappedVector<Root> roots;
    AddModuleRoots(reader_, roots);
    for (const Root& root : roots) Read(root.extent);
    if (reader_.was_refused()) NoteEarlyReuse("process_vm_readv is refused");
  }

  void ReadThreads() {
    CallerState own{};
    SaveCallerState(own);
    ReadWords(own.registers.data(), own.registers.size());
    Read(MappedMainStack());
    ForEachThreadRecord([this](const ThreadRecord& record) {
      ReadWords(reinterpret_cast<const Address*>(&record), sizeof(record) / sizeof(Address));
      if (record.descriptor == 0 || record.stage != ThreadRecord::Stage::kRunning) return;
      const Range storage = ThreadStorage(record.descriptor);
      Read(storage);
      // glibc puts a thread's storage at the top of its stack.
      if (record.tid != process_) ReadStack(storage.begin, record.stack_room);
    });
  }

  void ReadMappings() {
    MappedVector<ProgramMapping> mappings;
    CopyMappings(mappings);
    for (const ProgramMapping& mapping : mappings) {
      if (!mapping.is_swept || IsJvmOrigin(mapping.origin.stack, mapping.origin.context)) continue;
      Read(mapping.extent);
    }
    MappedVector<Range> declared;
    CopyDeclaredRoots(declared);
    for (const Range range : declared) Read(range);
  }

  void KeepWhatWasFound() {
    for (std::size_t index = 0; index < found_; ++index) review_.KeepAddress(pointers[index]);
    found_ = 0;
  }

  // Roughly the number of bytes read.
  [[nodiscard]] std::size_t work() const { return work_; }

 private:
  // Filters the words without a branch, since whether a word is a pointer cannot be predicted.
  void ReadWords(const Address* words, std::size_t count) {
    work_ += count * sizeof(Address);
    const Range wanted = review_.wanted();
    constexpr std::size_t kStep = 64;
    while (count != 0) {
      if (count >= kStep && !MayPointInto<kStep>(wanted, words)) {
        words += kStep;
        count -= kStep;
        continue;
      }
      if (found_ > pointers.size() / 2) KeepWhatWasFound();
      const std::size_t step = std::min(count, kStep);
      std::size_t found = found_;
      for (const Address* end = words + step; words != end; ++words) {
        const Address value = *words & kAddressMask;
        pointers[found] = value;
        found += static_cast<std::size_t>(wanted.Contains(value));
      }
      found_ = found;
      count -= step;
    }
  }

  [[gnu::always_inline]] void Read(Range range) {
    work_ += range.size() / kLeastPage;  // For finding the touched pages.
    reader_.ForEachPiece(range, [this](Range piece, const Address* words) {
      ReadWords(words, piece.size() / sizeof(Address));
    });
  }

  // A `size` of 0 is unknown.
  void ReadStack(Address top, std::size_t size) {
    Read({top - (size != 0 ? std::min(size, kStackReach) : kStackReach), top});
  }

  MemoryReader reader_{!IsSingleThreaded()};
  const long process_ = kernel::ProcessId();
  AddressReview& review_;
  std::size_t found_ = 0;  // In `pointers`.
  std::size_t work_ = 0;
};

void SweepAlone(bool trims) {
  AddressReview review;
  Sweeper sweeper(review);
  sweeper.ReadLiveBlocks();
  sweeper.ReadGlobals();
  sweeper.ReadThreads();
  sweeper.ReadMappings();
  sweeper.KeepWhatWasFound();
  // Beside other threads the kernel copies the memory, with the gaps between small blocks.
  constexpr std::size_t kWorkOfCopying = 4 << 20;
  review.Finish(sweeper.work() + (IsSingleThreaded() ? 0 : kWorkOfCopying), trims);
}

void TryToSweep(bool trims) {
  const ScopedLock lock(LockFor(LockName::kHeap));
  // Another thread may just have swept. A scan needs the table's marks for itself.
  if ((!trims && !sweep_trigger.IsDue()) || !LockFor(LockName::kScan).TryAcquire()) return;
  SweepAlone(trims);
  LockFor(LockName::kScan).Release();
}

}  // namespace

void Sweep() { TryToSweep(false); }

void SweepAndTrim() { TryToSweep(true); }

}  // namespace leakgate::runtime
