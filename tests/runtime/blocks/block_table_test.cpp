#include "runtime/blocks/block_table.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <vector>

#include "support/random_values.hpp"

namespace leakgate::runtime {
namespace {

using support::Between;

auto Fields(const Block& block) {
  return std::make_tuple(block.begin, block.size, block.stack, block.context,
                         static_cast<int>(block.state), block.uses_slack);
}

// Made-up blocks: the table never reads the memory that they describe. Hints from earlier cases
// stay behind in it, as they do in a real heap.
class TableAndModel {
 public:
  // Just below the end of a leaf and of a branch.
  static constexpr Address kBase = (Address{0x55} << 36) - 4096;

  TableAndModel() = default;
  TableAndModel(const TableAndModel&) = delete;
  TableAndModel& operator=(const TableAndModel&) = delete;
  ~TableAndModel() {
    for (const auto& [begin, block] : model_) table.Erase(begin);
  }

  void InsertOne() {
    Block block;
    block.size = Between<std::size_t>(0, std::size_t{2} << Between(0, 28));
    // Often right behind another block, which is where the granules are shared.
    block.begin = model_.empty() || Between(0, 3) == 0 ? kBase + 8 * Between<Address>(0, 2000)
                                                       : AlignUp(End(Any()), 8);
    const auto next = model_.lower_bound(block.begin);
    if (next != model_.end() && next->first < End(block)) return;
    if (next != model_.begin() && End(std::prev(next)->second) > block.begin) return;
    block.stack = Between<StackId>(0, 1U << kStackIdBits);
    block.context = Between<ContextId>(0, 1U << kContextIdBits);
    block.state = static_cast<BlockState>(Between(0, 3));
    block.uses_slack = Between(0, 2) == 0;
    table.Insert(block);
    model_[block.begin] = block;
  }

  void EraseOne() {
    if (model_.empty()) return;
    const Address begin = Any().begin;
    table.Erase(begin);
    model_.erase(begin);
  }

  void ProbeAround() {
    for (const auto& [begin, block] : model_) {
      for (const Address near :
           {begin, begin + block.size, begin + Between<Address>(0, block.size + 1)}) {
        for (const int offset : {-33, -8, -1, 0, 1, 8, 9, 32, 600}) Probe(near + offset);
      }
    }
  }

  void CompareListing() const {
    std::vector<decltype(Fields({}))> listed;
    std::vector<decltype(Fields({}))> expected;
    table.ForEach([&](const Block& block) { listed.push_back(Fields(block)); });
    expected.reserve(model_.size());
    for (const auto& [begin, block] : model_) expected.push_back(Fields(block));
    RC_ASSERT(listed == expected);
  }

  static inline BlockTable table;

 private:
  static Address End(const Block& block) {
    return block.begin + std::max(block.size, BlockTable::kGranule);
  }

  [[nodiscard]] const Block& Any() const {
    return std::next(model_.begin(), Between<long>(0, static_cast<long>(model_.size())))->second;
  }

  void Probe(Address address) const {
    const auto next = model_.upper_bound(address);
    const Block* expected = next == model_.begin() ? nullptr : &std::prev(next)->second;
    if (expected != nullptr &&
        address - expected->begin > std::max<std::size_t>(expected->size, 8)) {
      expected = nullptr;
    }
    Block found;
    RC_ASSERT(table.FindAround(address, found) == (expected != nullptr));
    if (expected != nullptr) RC_ASSERT(Fields(found) == Fields(*expected));
    RC_ASSERT(table.Find(address, found) == (model_.count(address) != 0));
  }

  std::map<Address, Block> model_;
};

TEST(BlockTable, AgreesWithAnOrderedMap) {
  EXPECT_TRUE(rc::check([] {
    TableAndModel both;
    for (int step = Between(1, 80); step != 0; --step) {
      Between(0, 4) == 0 ? both.EraseOne() : both.InsertOne();
    }
    both.ProbeAround();
    both.CompareListing();
  }));
}

TEST(BlockTable, AnEpochHandsOverTheRegionsThatItTouched) {
  static BlockTable table;
  constexpr Address kFirst = Address{0x44} << 36;
  MappedVector<Address> regions;
  table.Insert({kFirst, 10, 0, 5});
  AdvanceEpoch(regions);
  regions.Clear();

  table.Insert({kFirst + 64, 10, 0, 6});
  table.Insert({kFirst + 128, 10, 0, 7});
  table.Insert({kFirst + 0x5010, 10, 0, 7});
  AdvanceEpoch(regions);
  EXPECT_EQ(std::vector<Address>(regions.begin(), regions.end()),
            (std::vector<Address>{kFirst, kFirst + 0x5000}));

  std::vector<Address> newer;
  table.ForEachInRegion(kFirst, 6, [&](const Block& block) { newer.push_back(block.begin); });
  EXPECT_EQ(newer, (std::vector<Address>{kFirst + 64, kFirst + 128}));
}

TEST(BlockTable, UpdateDoesNotBringBackAFreedBlock) {
  static BlockTable table;
  const Block block{Address{0x33} << 36, 40, 1, 1};
  Block settled = block;
  settled.state = BlockState::kSettled;
  table.Insert(block);
  table.Erase(block.begin);
  table.Update(block, settled);
  EXPECT_FALSE(table.Find(block.begin, settled));
}

}  // namespace
}  // namespace leakgate::runtime
