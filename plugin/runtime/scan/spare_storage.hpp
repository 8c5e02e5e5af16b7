#pragma once

// Spare storage is what a container has but no longer counts: a vector's capacity past its size, a
// deque's popped slots, gMock's tables of mocks, the value of a deleted pthread key. A pointer in
// it owns nothing.
//
// A scan knows a container by its shape alone, and assumes that the shape is right. If that leaves
// a block unreached, the check layer looks at the frames that allocated the storage, and says
// whether it really is such a container. So a test that is clean anyway needs no symbols.

#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/scan/container_layouts.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

// That the blocks from one stack are the storage of such a container.
struct StorageClaim {
  StackId stack;
  Container container;
  bool is_true;
  std::uint32_t element_size;  // 0 if unknown.
};

// Every later scan goes by it. Call it inside a ScopedRuntime.
void SettleClaim(const StorageClaim& claim);

// One scan's knowledge. A container can be met after its storage, so the scan marks again for as
// long as Reconsider says so.
class SpareStorage {
 public:
  // With `trusts_running_threads`, a buffer that a running thread points into has no spare part.
  SpareStorage(const BlockTable& table, MemoryReader& reader, bool trusts_running_threads)
      : table_(table), reader_(reader), trusts_running_threads_(trusts_running_threads) {}

  void NoticeThread(Address descriptor);
  // For each pointer in a thread's stack or registers.
  void NoticeThreadsPointer(const Root& root, Address address, Address value);
  // For each pointer to the start of a block.
  void NoticePointer(Range holder, Address address, const Block& block) {
    AddBuffers(address, holder.end, block, table_, reader_, buffers_);
  }

  // Whether the word at `address` in `holder`, which holds `value`, keeps `target` alive.
  bool Counts(Range holder, Address address, Address value, const Block& target);

  // Whether a thread points into a holder that counted, and whose container is yet to be met.
  bool MayLackContainers();

  // Takes in the containers that were met. True if an answer of Counts is now another.
  bool Reconsider();

  // The unsettled claims that the answers rest on, and whether they may have gone
  // otherwise had it trusted running threads.
  [[nodiscard]] const MappedVector<StorageClaim>& assumed() const { return assumed_; }
  [[nodiscard]] bool doubted_running_thread() const { return doubted_running_thread_; }

 private:
  struct Answer {
    Address holder;
    Address address;
    bool counts;
  };
  struct ThreadsPointer {
    Address value;
    Address address;
    bool is_running;
  };

  // All that describe one block.
  struct Buffers {
    const Buffer* first;
    const Buffer* last;

    [[nodiscard]] const Buffer* begin() const { return first; }
    [[nodiscard]] const Buffer* end() const { return last; }
    [[nodiscard]] bool empty() const { return first == last; }
  };

  bool IsSpare(Address holder, Address address);
  bool IsSpareInBuffer(Address holder, Address address);
  bool IsSpareInFlatTable(Address holder, Address address);
  bool IsInUseByThread(Range storage, Range side);
  // Null unless the claim is true or unsettled.
  const StorageClaim* ClaimFor(Address holder, Container container);
  bool IsClaimed(Address holder, Container container);
  void Assume(const StorageClaim& claim);
  [[nodiscard]] Buffers BuffersAt(Address holder) const;
  void SortWhatWasMet();

  const BlockTable& table_;
  MemoryReader& reader_;
  bool trusts_running_threads_;
  bool doubted_running_thread_ = false;
  MappedVector<Address> deleted_keys_;
  // Both are sorted up to their `known_` count, and only that part is used.
  MappedVector<Buffer> buffers_;
  std::size_t known_buffers_ = 0;
  MappedVector<ThreadsPointer> threads_pointers_;
  std::size_t known_pointers_ = 0;
  MappedVector<Answer> answers_;
  MappedVector<StorageClaim> assumed_;
  StorageClaim unsettled_{};
  Range last_holder_;
  FlatTable last_table_;  // In that holder.
};

}  // namespace leakgate::runtime
