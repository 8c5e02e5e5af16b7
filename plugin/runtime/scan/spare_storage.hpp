#pragma once

// Spare storage is memory that a container has but no longer uses: a vector's capacity past its
// size, a deque's popped slots, a flat table's erased ones. gMock's tables of mocks are treated
// alike. It is dead: after `v.push_back(new T); v.pop_back();` the T is lost, although its address
// is still in the vector's buffer. That takes three proofs:
//
// 1. The pointer by which the scan came to the buffer is a member of something with a container's
//    layout.
// 2. The stack that allocated the buffer names that container (see storage_kinds.hpp). Until that
//    is settled, the search goes on as if it did.
// 3. Nothing else may be using the buffer. This too is looked into only before a test fails.
//
// Any other way to a buffer thus makes all of it count, so the order of marking changes no verdict.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/base/mapped_vector.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/scan/container_layouts.hpp"
#include "runtime/scan/root.hpp"
#include "runtime/scan/storage_kinds.hpp"

namespace leakgate::runtime {

// What one search knows about containers.
class SpareStorage {
 public:
  // Only pointers to blocks of `first_context` or later are ever dead.
  SpareStorage(MemoryReader& reader, ContextId first_context, MappedVector<StackId>& unproven)
      : reader_(reader), first_context_(first_context), unproven_(unproven) {}

  [[nodiscard]] bool Concerns(const Block& target) const {
    return target.context >= first_context_;
  }

  // Makes `holder` the block that IsSpare answers for. The scan came to it by `last_step`, and to
  // that step's holder by `step_before`.
  void Examine(const Block& holder, const Step& last_step, const Step& step_before);
  // Whether the word at `address`, which points into `target`, lies in spare storage. If so, that
  // storage is withheld from the flood fill until Release gives it back.
  bool IsSpare(Address address, const Block& target);

  // What a pointer says about the use of a buffer depends on where it lies.
  enum class Place : std::uint8_t { kReachable, kRunningThread, kBlockedThread, kLostBlock };

  // For the third proof, call PrepareToRelease, and then Release for each pointer into the range
  // that it returns, which is empty if nothing is withheld.
  Range PrepareToRelease();
  // Whether the pointer of `step`, which holds `value` and points into the block at `target`, may
  // be a user of withheld storage. If so, and `roots` is not null, adds that storage to them.
  bool Release(const Step& step, Address value, Address target, Place place,
               MappedVector<Root>* roots);

 private:
  struct Withheld {
    Address key;  // A block through which the storage can be used: the buffer, or a deque's map.
    Range spare;
    Range buffer;
    Description description;
    StorageKind kind;
  };

  std::optional<Description> Describe(Range buffer, const Step& step, Address slot,
                                      const StorageKind& kind);
  bool MayUse(const Withheld& withheld, const Step& step, Address value, Place place);
  void Withhold(Range spare, const Description& description);

  MemoryReader& reader_;
  ContextId first_context_;
  MappedVector<StackId>& unproven_;
  MappedVector<Withheld> withheld_;
  std::size_t sorted_ = 0;  // Of `withheld_`.

  // The examined block.
  Range buffer_;
  StorageKind kind_;
  bool is_proven_ = false;
  std::optional<Description> description_;
  std::optional<FlatTable> table_;
  Range last_withheld_;
};

}  // namespace leakgate::runtime
