// Built as C++20 at -O2. GCC 12 then splits the function that allocates a vector's buffer, merges
// the halves of different element types, and drops inlined calls from the debug data.
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "expect.hpp"

namespace {

[[gnu::noinline]] void* NewItem() {
  void* item = std::calloc(1, 72);
  Use(item);
  return item;
}

template <typename Element>
void FillAndClear() {
  static auto& elements = *new std::vector<Element>;
  for (int count = 0; count < 3; ++count) elements.push_back(reinterpret_cast<Element>(NewItem()));
  Use(&elements);
  elements.clear();
}

template <typename Element>
void UseAsArena() {
  static auto& arena = *new std::vector<Element>;
  arena.reserve(64);
  *arena.data() = reinterpret_cast<Element>(NewItem());
  Use(&arena);
}

struct Local;

TEST(Split, VectorOfPointers) {
  ExpectLeak(3 * 72, "NewItem");
  FillAndClear<void*>();
}
TEST(Split, VectorOfLocalPointers) {
  ExpectLeak(3 * 72, "NewItem");
  FillAndClear<Local*>();
}
TEST(Split, CleanVectorsOfNumbers) {
  FillAndClear<std::uint64_t>();
  FillAndClear<std::int64_t>();
  UseAsArena<std::uint64_t>();
  UseAsArena<std::int64_t>();
}

}  // namespace
