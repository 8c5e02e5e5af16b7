#include "runtime/unwind/stack_predictor.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "support/random_values.hpp"

namespace leakgate::runtime {
namespace {

using support::Between;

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

}  // namespace
}  // namespace leakgate::runtime
