// Statements for oom_statement_test.cpp, built as a release: optimised, and without debug data.
#include <gmock/gmock.h>

#include <cstdlib>
#include <leakgate/gtest.hpp>
#include <string>
#include <vector>

#include "product/conformance/expect.hpp"

namespace {

void* Allocate(std::size_t size) {
  void* block = std::malloc(size);
  Use(block);
  return block;
}

void AllocateThree() {
  void* first = Allocate(10);
  void* second = Allocate(5000);
  void* third = Allocate(1);
  if (third == nullptr) return;  // NOLINT(clang-analyzer-unix.Malloc): the fault under test.
  for (void* block : {first, second, third}) std::free(block);
}

TEST(Release, Leaks) { EXPECT_NO_LEAKS_ON_OOM(AllocateThree()); }

TEST(Release, UsesMatchers) {
  const std::vector<std::string> words{"a", "b"};
  EXPECT_NO_LEAKS_ON_OOM(
      EXPECT_THAT(words, testing::UnorderedElementsAre("b", testing::HasSubstr("a"))));
}

}  // namespace
