// An erased slot of Abseil's flat tables owns nothing. tests/product/conformance/score judges the
// results.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "product/conformance/expect.hpp"

namespace {

constexpr int kSize = 72;

class FlatTable : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    auto*& kept = maps_.emplace_back();
    kept = new Map;
    for (int key = 0; key < GetParam(); ++key) (*kept)[key] = std::malloc(kSize);
  }

  using Map = absl::flat_hash_map<int, void*>;
  static inline auto& maps_ = *new std::vector<Map*>;
};
INSTANTIATE_TEST_SUITE_P(, FlatTable, testing::Values(2, 3, 7, 15, 100, 5000));

TEST_P(FlatTable, CleanWhileItCountsThem) { EXPECT_EQ(maps_.back()->size(), GetParam()); }

TEST_P(FlatTable, Erased) {
  ExpectLeak(kSize, "SetUp");
  maps_.back()->erase(1);
}

// A slot of more than two words is never kept inside the table.
class OneEntry : public testing::Test {
 protected:
  void SetUp() override {
    map_ = maps_.emplace_back(new Map);
    (*map_)["key"] = std::malloc(kSize);
  }

  using Map = absl::flat_hash_map<std::string, void*>;
  static inline auto& maps_ = *new std::vector<Map*>;
  Map* map_ = nullptr;
};

TEST_F(OneEntry, CleanWhileItCountsIt) { EXPECT_EQ(map_->size(), 1); }

TEST_F(OneEntry, Erased) {
  ExpectLeak(kSize, "SetUp");
  map_->erase("key");
}

TEST_F(OneEntry, CleanOnceItIsReplaced) {
  std::free(map_->extract("key").mapped());
  (*map_)["other"] = std::malloc(kSize);
}

// Newer versions allocate only as many slots as were asked for.
TEST(FlatSet, CleanWhenReserved) {
  static auto& sets = *new std::vector<absl::flat_hash_set<void*>>(130);
  for (std::size_t size = 0; size < sets.size(); ++size) {
    sets[size].reserve(size);
    while (sets[size].size() < size) sets[size].insert(std::malloc(kSize));
  }
}

TEST(FlatSet, Cleared) {
  ExpectLeak(5 * kSize, "FlatSet_Cleared");
  static auto* set = new absl::flat_hash_set<void*>;
  for (int count = 0; count < 5; ++count) set->insert(std::malloc(kSize));
  set->clear();
}

}  // namespace
