#include "runtime/scan/spare_storage.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/core/invariant.hpp"

namespace leakgate::runtime {

std::optional<Description> SpareStorage::Describe(Range buffer, const Step& step, Address slot,
                                                  const StorageKind& kind) {
  if (kind.container == Container::kFlatTable) return DescribeOneEntryTable(buffer, step, reader_);
  std::optional<Description> description;
  if (kind.container != Container::kDeque) description = DescribeVector(buffer, step, reader_);
  if (description || kind.container == Container::kVector) return description;
  return DescribeDeque(buffer, step, slot, kind.element_size, reader_);
}

void SpareStorage::Examine(const Block& holder, const Step& last_step, const Step& step_before) {
  const StorageKind* settled = FindStorageKind(holder.stack);
  is_proven_ = settled != nullptr;
  kind_ =
      is_proven_ ? *settled : StorageKind{holder.stack, Container::kNone, true, sizeof(Address)};
  buffer_ = ExtentOf(holder);
  description_.reset();
  table_.reset();
  const auto may_be = [this](Container container) {
    return !is_proven_ || kind_.container == container;
  };
  if (may_be(Container::kVector) || may_be(Container::kDeque)) {
    description_ = Describe(buffer_, last_step, 0, kind_);
  }
  if (!description_ && may_be(Container::kDeque)) {
    description_ =
        DescribeDeque(buffer_, step_before, last_step.pointer_address, kind_.element_size, reader_);
  }
  // What can be told only from the kind is dead until that is settled.
  if (description_ && description_->depends_on_element_size && !is_proven_) {
    description_->counted = {buffer_.begin, buffer_.begin};
  }
  if (!description_ && (!is_proven_ || kind_.has_one_entry_tables)) {
    description_ = DescribeOneEntryTable(buffer_, last_step, reader_);
  }
  if (!description_ && may_be(Container::kFlatTable)) {
    table_ = FlatTable::In(buffer_, last_step, is_proven_ ? kind_.element_size : 0, reader_);
  }
}

bool SpareStorage::IsSpare(Address address, const Block& target) {
  if (description_) {
    const Range counted = description_->counted;
    if (counted.Contains(address) || !buffer_.Contains(address)) return false;
    Withhold(address < counted.begin ? Range{buffer_.begin, counted.begin}
                                     : Range{counted.end, buffer_.end},
             *description_);
  } else if (table_) {
    // Padding makes the size of over-aligned slots unknown until the kind is settled.
    const bool is_unknown =
        !is_proven_ && stack_depot[kind_.stack].entry() == EntryPoint::kAlignedNew;
    if (!is_unknown && !table_->IsEmptySlot(address, reader_)) return false;
    Withhold(table_->slots(), {Container::kFlatTable, {}, {}, {}});
  } else if ((is_proven_ && kind_.container != Container::kMockTable) ||
             !IsKeyOfMock(buffer_, address, ExtentOf(target), reader_)) {
    return false;
  }
  if (!is_proven_) AskForStorageKind(kind_.stack, unproven_);
  return true;
}

void SpareStorage::Withhold(Range spare, const Description& description) {
  if (spare.begin == last_withheld_.begin && spare.end == last_withheld_.end) return;
  last_withheld_ = spare;
  withheld_.Append({buffer_.begin, spare, buffer_, description, kind_});
  if (!description.map.empty()) {
    withheld_.Append({description.map.begin, spare, buffer_, description, kind_});
  }
}

Range SpareStorage::PrepareToRelease() {
  const auto order = [](const Withheld& each) { return std::tie(each.key, each.spare.begin); };
  std::sort(withheld_.begin(), withheld_.end(), [order](const auto& left, const auto& right) {
    return std::tuple_cat(order(left), std::tie(left.spare.end)) <
           std::tuple_cat(order(right), std::tie(right.spare.end));
  });
  // Of two entries for the same storage this keeps the first, which is the one that was released.
  withheld_.Erase(std::unique(withheld_.begin(), withheld_.end(),
                              [order](const auto& left, const auto& right) {
                                return order(left) == order(right);
                              }),
                  withheld_.end());
  sorted_ = withheld_.size();
  Range extent{kAddressMask, 0};
  for (const Withheld& each : withheld_) {
    if (each.spare.empty()) continue;
    extent = {std::min(extent.begin, each.key),
              std::max({extent.end, each.buffer.end + 1, each.description.map.end + 1})};
  }
  return extent;
}

bool SpareStorage::MayUse(const Withheld& withheld, const Step& step, Address value, Place place) {
  const Description& description = withheld.description;
  if (withheld.spare.empty() || description.object.Contains(step.pointer_address) ||
      description.map.Contains(step.pointer_address) ||
      withheld.buffer.Contains(step.pointer_address)) {
    return false;
  }
  // A running thread may be anywhere in a member function, even in the middle of a rehash.
  if (place == Place::kRunningThread) return true;
  // A flat table describes itself.
  if (description.container == Container::kFlatTable) return false;
  if (place == Place::kReachable) return true;
  // Stacks are full of stale iterators. But a container constructs an element before it counts it,
  // and can destroy one after, so a thread may be waiting in that constructor or destructor.
  if (place == Place::kBlockedThread && !withheld.kind.has_plain_elements &&
      withheld.spare.Contains(value)) {
    return true;
  }
  // This may be the real container, and the one that the scan met only a look-alike.
  const std::optional<Description> other = Describe(withheld.buffer, step, 0, withheld.kind);
  return other && !other->counted.ClippedTo(withheld.spare).empty();
}

bool SpareStorage::Release(const Step& step, Address value, Address target, Place place,
                           MappedVector<Root>* roots) {
  LEAKGATE_INVARIANT(sorted_ <= withheld_.size());
  Withheld* end = withheld_.begin() + sorted_;
  bool may_use = false;
  for (Withheld* each = std::partition_point(
           withheld_.begin(), end, [target](const Withheld& other) { return other.key < target; });
       each != end && each->key == target; ++each) {
    if (!MayUse(*each, step, value, place)) continue;
    may_use = true;
    if (roots == nullptr) break;
    roots->Append({Root::Kind::kSpareStorage, each->spare});
    each->spare.end = each->spare.begin;
  }
  return may_use;
}

}  // namespace leakgate::runtime
