#include "runtime/scan/sweep.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/address_review.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/blocks/small_heap.hpp"
#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/handles/mappings.hpp"
#include "runtime/platform/c_library.hpp"
#include "runtime/platform/elf_image.hpp"
#include "runtime/process/threads.hpp"
#include "runtime/scan/declared_roots.hpp"
#include "runtime/scan/memory_reader.hpp"
#include "runtime/scan/roots.hpp"

namespace leakgate::runtime {
namespace {

// Threads are not stopped, so their stack pointers are unknown. This much of each stack is read.
constexpr std::size_t kStackReach = 1 << 20;
// At most this much of one mapping is read. Some programs reserve terabytes.
constexpr std::size_t kMappingReach = std::size_t{4} << 30;

constexpr std::size_t kPrefetchDistance = 2048;

// Global, because malloc's caller may have little stack left. One thread sweeps at a time.
std::array<Address, (64 << 10) / sizeof(Address)> window;
std::array<unsigned char, 4096> resident;
std::array<Address, 1024> pointers;

class Sweeper {
 public:
  explicit Sweeper(AddressReview& review) : review_(review) {}

  void ReadLiveBlocks() {
    block_table.ForEach([this](const Block& block) {
      const bool is_small = small_heap.Contains(block.begin) && !block.has_altered_pages;
      AddressReview::KeepBlock(block);
      work_ += sizeof(Block);
      // No scan reads these either.
      if (block.state == BlockState::kOwn || IsJvmBlock(block)) return;
      const Range contents = ExtentOf(block);
      if (is_small) {
        __builtin_prefetch(PointerTo(block.begin + kPrefetchDistance));
        ReadWords(PointerTo<const Address>(block.begin), block.size / sizeof(Address));
      } else if (block.size <= sizeof(window)) {
        ReadThroughWindow(contents, AlignUp(contents.end, page_size_));
      } else {
        ReadResidentPages(contents);
      }
    });
  }

  // Another thread can change the loader's list meanwhile, so read it through the kernel, which
  // cannot fault.
  void ReadGlobals() {
    constexpr int kMostModules = 1 << 16;
    const ElfImage program(*FirstModule(), 0);
    for (const auto& segment : program) {
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
        ReadResidentPages(program.Extent(segment));
      }
    }
    link_map module = *FirstModule();
    for (int count = 0; count < kMostModules && module.l_next != nullptr; ++count) {
      const long result = ReadThroughKernel(RangeOf(*module.l_next), &module);
      if (result == -ENOSYS || result == -EPERM) NoteEarlyReuse("process_vm_readv is refused");
      if (result != sizeof(module)) return;
      // A library's variables follow its dynamic section.
      const Range data{AddressOf(module.l_ld), ModuleRangeAt(AddressOf(module.l_ld)).end};
      if (!data.empty() && !IsExcludedFromRoots(data)) ReadResidentPages(data);
    }
  }

  void ReadThreads() {
    CallerState own{};
    SaveCallerState(own);
    ReadWords(own.registers.data(), own.registers.size());
    ReadStack(AlignUp(c_library.main_stack_top, page_size_));
    ForEachThreadRecord([this](const ThreadRecord& record) {
      ReadWords(reinterpret_cast<const Address*>(&record), sizeof(record) / sizeof(Address));
      if (record.descriptor == 0 || record.stage != ThreadRecord::Stage::kRunning) return;
      const Range storage = ThreadStorage(record.descriptor);
      ReadResidentPages(storage);
      // glibc puts a thread's storage at the top of its stack.
      if (record.tid != process_) ReadStack(storage.begin);
    });
  }

  void ReadMappings() {
    MappedVector<ProgramMapping> mappings;
    CopyMappings(mappings);
    for (const ProgramMapping& mapping : mappings) {
      if (mapping.is_of_file || IsJvmOrigin(mapping.origin.stack, mapping.origin.context)) continue;
      ReadResidentPages(mapping.extent.ClippedTo({0, mapping.extent.begin + kMappingReach}));
    }
    MappedVector<Range> declared;
    CopyDeclaredRoots(declared);
    for (const Range range : declared) ReadResidentPages(range);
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
    while (count != 0) {
      if (found_ > pointers.size() / 2) KeepWhatWasFound();
      const std::size_t step = std::min(count, pointers.size() / 2);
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

  // Another thread can unmap or protect the memory, so the kernel copies it into `window`. The copy
  // extends to `ahead`, so that the blocks that follow need no system call of their own.
  void ReadThroughWindow(Range range, Address ahead) {
    range = {AlignUp(range.begin, sizeof(Address)), AlignDown(range.end, sizeof(Address))};
    while (!range.empty()) {
      if (!copied_.Contains(range.begin)) {
        const Range wanted{range.begin, std::min(ahead, range.begin + sizeof(window))};
        const long bytes = ReadThroughKernel(wanted, window.data());
        copied_ = {range.begin, range.begin + std::max(bytes, 0L)};
      }
      const Range part = range.ClippedTo(copied_);
      ReadWords(&window[(range.begin - copied_.begin) / sizeof(Address)],
                part.size() / sizeof(Address));
      range.begin = part.empty() ? AlignUp(range.begin + 1, page_size_) : part.end;
    }
  }

  // Reading an untouched page would map it. False if part of the range is not mapped.
  bool ReadResidentPages(Range range) {
    for (Address at = AlignDown(range.begin, page_size_); at < range.end;) {
      const std::size_t pages = std::min(resident.size(), (range.end - at - 1) / page_size_ + 1);
      if (SystemCall(SYS_mincore, at, pages * page_size_, resident.data()) != 0) return false;
      work_ += pages;
      for (std::size_t first = 0, end = 0; first < pages; first = end + 1) {
        for (end = first; end < pages && (resident[end] & 1) != 0;) ++end;
        const Range run = range.ClippedTo({at + first * page_size_, at + end * page_size_});
        ReadThroughWindow(run, run.end);
      }
      at += pages * page_size_;
    }
    return true;
  }

  // The stack's size is unknown, so halve the range until all of it is mapped.
  void ReadStack(Address top) {
    for (std::size_t reach = kStackReach; reach >= page_size_; reach /= 2) {
      if (ReadResidentPages({top - reach, top})) return;
    }
  }

  const std::size_t page_size_ = PageSize();
  const long process_ = SystemCall(SYS_getpid);
  AddressReview& review_;
  Range copied_;           // What the window holds.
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
  review.Finish(sweeper.work(), trims);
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
