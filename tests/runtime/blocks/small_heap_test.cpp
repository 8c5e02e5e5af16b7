#include "runtime/blocks/small_heap.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <iterator>
#include <map>
#include <memory>
#include <random>
#include <string_view>
#include <vector>

#include "runtime/base/locks.hpp"
#include "runtime/blocks/block_table.hpp"

namespace leakgate::runtime {
namespace {

// A heap of its own, beside a model of the addresses that it must not give out.
class SmallHeapTest : public testing::Test {
 protected:
  SmallHeapTest() {
    // The block table keeps each heap's leaves for good, so no two tests share addresses.
    constexpr Address kRoom = Address{1} << 30;
    static Address next = AlignDown(AddressOf(__builtin_frame_address(0)) / 5, kRoom);
    next += 4 * kRoom;
    heap_->spans().PlaceIn({next, next + kRoom});
  }
  ~SmallHeapTest() override {
    for (const Block& block : live_) block_table.Erase(block.begin);
  }

  void Allocate(std::size_t size, std::size_t alignment = SmallHeap::kAlignment) {
    Address begin = heap_->TakeSlotInChunk(share_, size, alignment);
    if (begin == 0) begin = heap_->TakeSlotElsewhere(share_, size, alignment);
    ASSERT_NE(begin, 0U);
    ASSERT_EQ(begin % alignment, 0U);
    // The end counts, since a pointer just past a block keeps it alive.
    const auto after = barred_.upper_bound(begin + size);
    ASSERT_TRUE(after == barred_.begin() || std::prev(after)->second < begin);
    ASSERT_TRUE(IsFilledWith({begin, size}, 0));
    barred_[begin] = begin + size;
    std::memset(PointerTo(begin), kFilling, size);
    block_table.Insert(live_.emplace_back(Block{begin, size}));
  }

  void FreeAny(bool leaves_pointer) {
    std::swap(live_[random_() % live_.size()], live_.back());
    const Block block = live_.back();
    live_.pop_back();
    ASSERT_TRUE(IsFilledWith(block, kFilling));
    std::size_t size = 0;
    ASSERT_TRUE(block_table.MarkAsFreed(block.begin, size));
    if (leaves_pointer) stale_.push_back(block.begin + random_() % (block.size + 1));
  }

  void Sweep(std::size_t spare_bytes) {
    const ScopedLock lock(LockFor(LockName::kHeap));
    barred_.clear();
    heap_->BeginSweep();
    for (const Block& block : live_) {
      heap_->KeepSlot(block.begin, block.size);
      barred_[block.begin] = block.begin + block.size;
    }
    for (const Address pointer : stale_) {
      heap_->KeepAddress(pointer);
      barred_[pointer] = pointer;
    }
    heap_->EndSweep(spare_bytes);
  }

  static bool IsFilledWith(const Block& block, char byte) {
    return std::string_view(PointerTo<const char>(block.begin), block.size)
               .find_first_not_of(byte) == std::string_view::npos;
  }

  static constexpr char kFilling = 'x';

  std::unique_ptr<SmallHeap> heap_ = std::make_unique<SmallHeap>();
  SmallHeap::Share share_{};
  std::minstd_rand random_{1};
  std::vector<Block> live_;
  std::vector<Address> stale_;
  // The first and last address of what is live, pointed to, or freed since the last sweep.
  std::map<Address, Address> barred_;
};

TEST_F(SmallHeapTest, GivesOnlyZeroedAddressesThatNothingPointsTo) {
  for (int step = 1; step <= 100'000 && !HasFailure(); ++step) {
    const std::size_t size = random_() % (std::size_t{2} << random_() % 13);
    const std::size_t alignment = SmallHeap::kAlignment << (step % 8 == 0 ? random_() % 8 : 0);
    if (SmallHeap::Serves(size, alignment)) Allocate(size, alignment);
    // The heap fills and empties in turn, so that whole spans come free too.
    const std::size_t wanted = step / 20'000 % 2 == 0 ? 2'000 : 1;
    while (live_.size() > wanted) FreeAny(/*leaves_pointer=*/random_() % 200 == 0);
    if (step % 7'000 == 0) Sweep(random_() % 2 == 0 ? 0 : SIZE_MAX);
  }
}

TEST_F(SmallHeapTest, UsesAddressesAgainAfterASweep) {
  constexpr std::size_t kSize = 1000;
  constexpr std::size_t kBlocksInRound = 4000;
  for (int round = 0; round < 20; ++round) {
    for (std::size_t count = 0; count < kBlocksInRound; ++count) Allocate(kSize);
    while (live_.size() > 100) FreeAny(/*leaves_pointer=*/false);
    Sweep(0);
  }
  EXPECT_LT(heap_->extent().size(), 3 * kBlocksInRound * kSize);
}

}  // namespace
}  // namespace leakgate::runtime
