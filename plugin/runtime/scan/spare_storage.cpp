#include "runtime/scan/spare_storage.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "runtime/base/locks.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

ImmortalVector<StorageClaim> settled_claims;  // Guarded by LockName::kScan.

template <typename Claims>
const StorageClaim* FindClaim(const Claims& claims, StackId stack, Container container) {
  const StorageClaim* found = std::find_if(claims.begin(), claims.end(), [=](const auto& claim) {
    return claim.stack == stack && claim.container == container;
  });
  return found == claims.end() ? nullptr : found;
}

template <typename Item, typename Key>
void SortWithoutTwins(MappedVector<Item>& items, Key key) {
  std::sort(items.begin(), items.end(),
            [key](const Item& left, const Item& right) { return key(left) < key(right); });
  items.Erase(
      std::unique(items.begin(), items.end(),
                  [key](const Item& left, const Item& right) { return key(left) == key(right); }),
      items.end());
}

}  // namespace

void SettleClaim(const StorageClaim& claim) {
  const ScopedLock lock(LockFor(LockName::kScan));
  settled_claims.Append(claim);
}

void SpareStorage::NoticeThread(Address descriptor) {
  ForEachValueOfDeletedKey(descriptor, reader_,
                           [this](Address word) { deleted_keys_.Append(word); });
}

void SpareStorage::NoticeThreadsPointer(const Root& root, Address address, Address value) {
  threads_pointers_.Append({value, address, root.is_running});
}

bool SpareStorage::Counts(Range holder, Address address, Address value, const Block& target) {
  if (std::find(deleted_keys_.begin(), deleted_keys_.end(), address) != deleted_keys_.end()) {
    return false;
  }
  // Only a heap block can be a container's storage.
  if (Block block; !table_.Find(holder.begin, block)) return true;
  if (IsKeyOfMock(holder, address, value, target, reader_) &&
      IsClaimed(holder.begin, Container::kMockTable)) {
    return false;
  }
  const bool counts = !IsSpare(holder.begin, address);
  answers_.Append({holder.begin, address, counts});
  return counts;
}

SpareStorage::Buffers SpareStorage::BuffersAt(Address holder) const {
  const Buffer* end = buffers_.begin() + known_buffers_;
  const auto* first = std::partition_point<const Buffer*>(
      buffers_.begin(), end, [holder](const Buffer& each) { return each.storage.begin < holder; });
  return {first, std::find_if(first, end, [holder](const Buffer& each) {
            return each.storage.begin != holder;
          })};
}

bool SpareStorage::IsSpare(Address holder, Address address) {
  return IsSpareInBuffer(holder, address) || IsSpareInFlatTable(holder, address);
}

bool SpareStorage::IsSpareInFlatTable(Address holder, Address address) {
  if (holder != last_holder_.begin) {
    Block block;
    table_.Find(holder, block);
    last_holder_ = ExtentOf(block);
    last_table_ = FlatTable(last_holder_, reader_);
  }
  // Abseil marks a slot as full while its constructor or destructor runs, except during a rehash.
  // So a running thread that points into the table may be using an empty slot.
  return last_table_.IsEmptySlot(address, reader_) && !IsInUseByThread(last_holder_, {}) &&
         IsClaimed(holder, Container::kFlatTable);
}

bool SpareStorage::IsSpareInBuffer(Address holder, Address address) {
  const Buffers buffers = BuffersAt(holder);
  if (buffers.empty()) return false;
  const Buffer* first = buffers.first;
  const StorageClaim* claim = ClaimFor(holder, first->container);
  if (claim == nullptr) return false;
  // Several objects can describe one buffer, and some may be stale copies of the container. An
  // element counts if any of them counts it.
  Range counted{first->storage.end, first->storage.begin};
  for (const Buffer& buffer : buffers) {
    const bool awaits_size = buffer.is_numbered && claim == &unsettled_;
    const Range part = awaits_size ? Range{holder, holder} : buffer.Counted(claim->element_size);
    counted = {std::min(counted.begin, part.begin), std::max(counted.end, part.end)};
  }
  if (counted.Contains(address)) return false;
  const Range side = address < counted.begin ? Range{first->storage.begin, counted.begin}
                                             : Range{counted.end, first->storage.end};
  if (IsInUseByThread(first->storage, side)) return false;
  Assume(*claim);
  return true;
}

// A container constructs an element before its size includes it, and can destroy one after. So
// spare storage is in use if a thread may be doing that: a blocked thread that points into `side`,
// the spare part in question, or a running thread that points anywhere into `storage`.
bool SpareStorage::IsInUseByThread(Range storage, Range side) {
  const Buffers buffers = BuffersAt(storage.begin);
  const ThreadsPointer* last = threads_pointers_.begin() + known_pointers_;
  for (const auto* pointer = std::partition_point<const ThreadsPointer*>(
           threads_pointers_.begin(), last,
           [storage](const ThreadsPointer& each) { return each.value < storage.begin; });
       pointer != last && pointer->value < storage.end; ++pointer) {
    // Skip the container's own members, since the container can lie on a stack.
    if (std::any_of(buffers.begin(), buffers.end(), [pointer](const Buffer& buffer) {
          return buffer.object.Contains(pointer->address);
        })) {
      continue;
    }
    if (pointer->is_running ? trusts_running_threads_ : side.Contains(pointer->value)) return true;
    doubted_running_thread_ |= pointer->is_running;
  }
  return false;
}

const StorageClaim* SpareStorage::ClaimFor(Address holder, Container container) {
  Block block;
  if (!table_.Find(holder, block) || block.stack == kEmptyStack) return nullptr;
  const EntryPoint entry = stack_depot[block.stack].entry();
  if (entry != EntryPoint::kNew && entry != EntryPoint::kAlignedNew) return nullptr;
  if (const StorageClaim* claim = FindClaim(settled_claims, block.stack, container)) {
    return claim->is_true ? claim : nullptr;
  }
  unsettled_ = {block.stack, container, true, 0};
  return &unsettled_;
}

bool SpareStorage::IsClaimed(Address holder, Container container) {
  const StorageClaim* claim = ClaimFor(holder, container);
  if (claim != nullptr) Assume(*claim);
  return claim != nullptr;
}

void SpareStorage::Assume(const StorageClaim& claim) {
  if (&claim == &unsettled_ && FindClaim(assumed_, claim.stack, claim.container) == nullptr) {
    assumed_.Append(claim);
  }
}

void SpareStorage::SortWhatWasMet() {
  SortWithoutTwins(buffers_, [](const Buffer& buffer) {
    return std::make_tuple(buffer.storage.begin, buffer.object.begin);
  });
  known_buffers_ = buffers_.size();
  SortWithoutTwins(threads_pointers_, [](const ThreadsPointer& pointer) {
    return std::make_tuple(pointer.value, pointer.address);
  });
  known_pointers_ = threads_pointers_.size();
}

bool SpareStorage::MayLackContainers() {
  SortWhatWasMet();
  Address holder = 0;
  return std::any_of(answers_.begin(), answers_.end(), [&](const Answer& answer) {
    if (std::exchange(holder, answer.holder) == answer.holder) return false;
    const auto* pointer = std::partition_point<const ThreadsPointer*>(
        threads_pointers_.begin(), threads_pointers_.end(),
        [holder](const ThreadsPointer& each) { return each.value < holder; });
    Block block;
    return pointer != threads_pointers_.end() && table_.FindAround(pointer->value, block) &&
           block.begin == holder && BuffersAt(holder).empty();
  });
}

bool SpareStorage::Reconsider() {
  SortWhatWasMet();
  const bool has_changed = std::any_of(
      answers_.begin(), answers_.end(),
      [this](const Answer& each) { return each.counts == IsSpare(each.holder, each.address); });
  answers_.Clear();
  return has_changed;
}

}  // namespace leakgate::runtime
