// The runtime's tables, held against plain containers.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/blocks/block_table.hpp"
#include "runtime/handles/mappings.hpp"
#include "runtime/unwind/stack_depot.hpp"
#include "runtime/unwind/stack_predictor.hpp"

namespace leakgate::runtime {
namespace {

template <typename T>
T Between(T least, T end) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(least, end));
}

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

TEST(StackDepot, ThreadsAgreeOnEveryStackWhileItGrows) {
  static StackDepot depot;
  constexpr FrameKey kCallSites = 150;
  const auto intern = [](std::vector<StackId>& ids) {
    for (FrameKey outer = 1; outer <= kCallSites; ++outer) {
      const StackId caller = depot.Extend(kEmptyStack, outer);
      for (FrameKey inner = 1; inner <= kCallSites; ++inner)
        ids.push_back(depot.Extend(caller, inner));
    }
  };
  std::vector<StackId> ours;
  std::vector<StackId> theirs;
  std::thread other(intern, std::ref(theirs));
  intern(ours);
  other.join();

  ASSERT_EQ(ours, theirs);
  for (std::size_t index = 0; index < ours.size(); ++index) {
    const StackNode& inner = depot[ours[index]];
    ASSERT_EQ(inner.key, index % kCallSites + 1);
    ASSERT_EQ(depot[inner.caller].key, index / kCallSites + 1);
    ASSERT_EQ(depot[inner.caller].caller, kEmptyStack);
  }
}

TEST(StackDepot, ForgetsProvisionalStacksAndNoOthers) {
  EXPECT_TRUE(rc::check([] {
    const auto depot = std::make_unique<StackDepot>();
    std::map<std::pair<StackId, FrameKey>, StackId> kept;
    for (auto round = Between(1, 12); round != 0; --round) {
      depot->BeginProvisional();
      auto known = kept;
      for (auto step = Between(0, 60); step != 0; --step) {
        const auto caller = Between<StackId>(0, std::min<StackId>(depot->last(), 6) + 1);
        const std::pair frame{Between(0, 2) == 0 ? caller : depot->last(),
                              Between<FrameKey>(1, 30)};
        const StackId expected = known.emplace(frame, known.size() + 1).first->second;
        RC_ASSERT(depot->Extend(frame.first, frame.second) == expected);
      }
      const auto wanted = Between<StackId>(0, depot->last() + 1);
      depot->Keep(wanted);
      if (wanted > kept.size()) kept = known;
      depot->DropProvisional();

      RC_ASSERT(depot->last() == kept.size());
      for (const auto& [frame, id] : known) {
        if (frame.first > depot->last()) continue;
        RC_ASSERT(depot->Find(frame.first, frame.second) ==
                  (id <= kept.size() ? id : StackDepot::kUnknown));
      }
    }
  }));
}

TEST(StackPredictor, RecallAStackOnlyWhileEveryFactHolds) {
  EXPECT_TRUE(rc::check([] {
    // Some frames are too far apart, and some values too large, to be packed.
    std::vector<Address> memory(Between<std::size_t>(1, 80'000));
    std::map<std::size_t, Address> values;
    const auto limit = kAddressMask << Between(0, 2);
    for (int count = Between(1, 12); count != 0; --count) {
      values[Between<std::size_t>(0, memory.size())] = Between<Address>(0, limit);
    }
    std::vector<Fact> facts;
    for (const auto& [index, value] : values) {
      facts.insert(facts.begin(), {&memory[index], memory[index] = value});
    }
    const bool fits = values.rbegin()->first <= 0xFFFF &&
                      std::all_of(facts.begin(), facts.end(),
                                  [](const Fact& fact) { return fact.value <= kAddressMask; });

    constexpr StackId kStack = 7;
    const StackPredictor::Start start{0x1234, AddressOf(memory.data()), 0x5678};
    const auto proven = std::make_unique<StackPredictor>();
    while (!proven->Repeats(start, kStack)) proven->CountMiss();
    proven->Prove(start, facts.data(), facts.data() + facts.size());
    RC_ASSERT(proven->Recall(start) == (fits ? kStack : StackDepot::kUnknown));
    RC_ASSERT(proven->Recall({start.key, start.stack_pointer, 1}) == StackDepot::kUnknown);
    for (const auto& [index, value] : values) {
      memory[index] ^= Address{1} << Between(0, 64);
      RC_ASSERT(proven->Recall(start) == StackDepot::kUnknown);
      memory[index] = value;
    }
    proven->Forget();
    RC_ASSERT(proven->Recall(start) == StackDepot::kUnknown);
  }));
}

TEST(ProgramMappings, AgreeWithAMapOfPages) {
  EXPECT_TRUE(rc::check([] {
    ForgetMappings({0, 100});
    std::map<Address, StackId> expected;
    for (auto step = Between<StackId>(1, 40); step != 0; --step) {
      const auto begin = Between<Address>(0, 60);
      const Range pages{begin, begin + Between<Address>(1, 20)};
      const bool was_mapped = expected.lower_bound(pages.begin) != expected.lower_bound(pages.end);
      expected.erase(expected.lower_bound(pages.begin), expected.lower_bound(pages.end));
      if (Between(0, 2) == 0) {
        RC_ASSERT(ForgetMappings(pages) == was_mapped);
        continue;
      }
      RecordMapping({pages, {step, 0}});
      for (Address page = pages.begin; page < pages.end; ++page) expected[page] = step;
    }
    MappedVector<ProgramMapping> mappings;
    CopyMappings(mappings);
    std::map<Address, StackId> actual;
    for (const ProgramMapping& mapping : mappings) {
      for (Address page = mapping.extent.begin; page < mapping.extent.end; ++page) {
        RC_ASSERT(actual.emplace(page, mapping.origin.stack).second);
      }
    }
    RC_ASSERT(actual == expected);
  }));
}

}  // namespace
}  // namespace leakgate::runtime
