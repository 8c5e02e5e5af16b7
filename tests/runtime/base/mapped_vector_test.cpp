#include "runtime/base/mapped_vector.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <thread>
#include <vector>

namespace leakgate::runtime {
namespace {

// Of a size that does not divide the scratch pages.
using Item = std::array<std::size_t, 3>;

bool KeepsItsItems(std::size_t count, std::size_t mark) {
  MappedVector<Item> items;
  for (std::size_t index = 0; index < count; ++index) items.Append({mark, index, mark});
  std::size_t index = 0;
  return items.size() == count && std::all_of(items.begin(), items.end(), [&](const Item& item) {
           return item == Item{mark, index++, mark};
         });
}

TEST(MappedVector, ThreadsShareSparePagesAndNoItems) {
  constexpr std::size_t kFit = kScratchBytes / sizeof(Item);
  std::vector<std::thread> threads(12);
  for (std::size_t mark = 0; mark < threads.size(); ++mark) {
    threads[mark] = std::thread([mark] {
      for (int round = 0; round < 50; ++round) {
        for (const std::size_t count : {std::size_t{1}, kFit, kFit + 1, 3 * kFit}) {
          ASSERT_TRUE(KeepsItsItems(count, mark)) << count;
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace leakgate::runtime
