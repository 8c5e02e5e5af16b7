#include "model/values/kind.hpp"

#include <gtest/gtest.h>

namespace leakgate::model {
namespace {

TEST(Kind, NamesReadBack) {
  for (const Kind kind : kFindingKinds) EXPECT_EQ(ParseKind(KindName(kind)), kind);
  EXPECT_EQ(KindName(Kind::kMmap), "mmap");
  EXPECT_EQ(ParseKind("leak"), std::nullopt);
}

}  // namespace
}  // namespace leakgate::model
