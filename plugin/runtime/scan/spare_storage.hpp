#pragma once

// Spare storage is memory that a container has but no longer uses: a vector's capacity past its
// size, a deque's popped slots, the value of a deleted pthread key. gMock's tables of mocks are
// treated alike. A pointer there keeps no block alive: after `v.push_back(new T); v.pop_back();`
// the T is lost, although its address is still in the vector's buffer.
//
// A scan recognises a container by its layout alone, and records that guess as a claim. If a block
// is then unreached, the check layer confirms or rejects the claim by the stack that allocated the
// storage. So a test that is clean anyway needs no symbols.

#include <cstdint>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block_table.hpp"
#include "runtime/scan/container_layouts.hpp"
#include "runtime/scan/root.hpp"

namespace leakgate::runtime {

// The claim that the blocks allocated by `stack` are the storage of this kind of container.
struct StorageClaim {
  StackId stack;
  Container container;
  bool is_true;
  std::uint32_t element_size;  // 0 if unknown.
};

// Records whether the claim is true, for all later scans. Call it inside a ScopedRuntime.
void SettleClaim(const StorageClaim& claim);

// What one scan knows about containers. The flood fill can reach a container after its storage, so
// the scan marks again for as long as Reconsider returns true.
class SpareStorage {
 public:
  // With `trusts_running_threads`, a buffer that a running thread points into has no spare part.
  SpareStorage(const BlockTable& table, MemoryReader& reader, bool trusts_running_threads)
      : table_(table), reader_(reader), trusts_running_threads_(trusts_running_threads) {}

  void NoticeThread(Address descriptor);
  // Call it for each pointer in a thread's stack or registers.
  void NoticeThreadsPointer(const Root& root, Address address, Address value);
  // Call it for each pointer to the start of a block, which may be a container's first member.
  void NoticePointer(Range holder, Address address, const Block& block) {
    AddBuffers(address, holder.end, block, table_, reader_, buffers_);
  }

  // Whether the word at `address` in `holder`, which holds `value`, keeps `target` alive.
  bool Counts(Range holder, Address address, Address value, const Block& target);

  // Whether a thread points into a holder that Counts was asked about, and for which no container
  // has been found. That container may lie in a block that the flood fill has not read yet.
  bool MayLackContainers();

  // Applies the containers found so far. True if that changes an earlier answer of Counts.
  bool Reconsider();

  // The unsettled claims that the answers of Counts rest on, and whether the answers might differ
  // with `trusts_running_threads`.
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

  // All the Buffers that describe the same block.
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
  // `buffers_` and `threads_pointers_` are sorted up to their `known_` counts, and look-ups use
  // only those parts.
  MappedVector<Buffer> buffers_;
  std::size_t known_buffers_ = 0;
  MappedVector<ThreadsPointer> threads_pointers_;
  std::size_t known_pointers_ = 0;
  MappedVector<Answer> answers_;
  MappedVector<StorageClaim> assumed_;
  StorageClaim unsettled_{};
  Range last_holder_;
  FlatTable last_table_;  // The layout of `last_holder_`, cached.
};

}  // namespace leakgate::runtime
