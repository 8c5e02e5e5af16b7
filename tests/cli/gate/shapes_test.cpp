// One leak in each shape of code that compilers name or inline differently.

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <vector>

// Leaking is the point, and `static` is one of the shapes.
// NOLINTBEGIN(clang-analyzer-*,misc-use-anonymous-namespace)
namespace shapes {

// Keeps the allocation, and the call to it, from being optimised away.
static void Drop(const void* block) { asm volatile("" : : "r"(block) : "memory"); }

static void FileLocal() { Drop(std::malloc(11)); }

namespace {

void* Xmalloc(std::size_t size) {
  void* const block = std::malloc(size);
  if (block == nullptr) std::abort();
  return block;
}

void Parse() { Drop(Xmalloc(12)); }
void Print() { Drop(Xmalloc(13)); }

template <typename Item>
struct Pool {
  Pool() { Drop(new Item[2]); }
  template <typename Other>
  void operator<<(Other item) const {
    Drop(new std::vector<Item>(2, item));
  }
};

std::string WithLambda() {
  const std::function<void(int)> each = [](auto size) { Drop(std::malloc(size)); };
  each(14);
  return "a name with an ABI tag";
}

void Recurse(int depth) {
  if (depth > 0) Recurse(depth - 1);
  Drop(std::malloc(15));
}

void OnThread() { Drop(std::malloc(16)); }

class Fixture : public testing::Test {
 protected:
  void SetUp() override { Drop(std::malloc(17)); }
};

TEST(Shape, Direct) { Drop(std::malloc(10)); }
TEST(Shape, FileLocal) { FileLocal(); }
TEST(Shape, FileLocalFromALambda) {
  std::invoke([] { FileLocal(); });
}
TEST(Shape, Wrapper) { Parse(); }
TEST(Shape, SameWrapper) { Print(); }
TEST(Shape, Templates) { Pool<long>() << 1; }
TEST(Shape, Lambda) { WithLambda(); }
TEST(Shape, Recursion) { Recurse(4); }
TEST(Shape, Thread) { std::thread(OnThread).join(); }
TEST_F(Fixture, First) {}
TEST_F(Fixture, Second) {}

}  // namespace
}  // namespace shapes
// NOLINTEND(clang-analyzer-*,misc-use-anonymous-namespace)
