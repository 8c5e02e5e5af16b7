#include "model/values/fail_on.hpp"

#include <gtest/gtest.h>

#include "model/values/input_error.hpp"

namespace leakgate::model {
namespace {

TEST(FailOn, TellsNamedKindsFromAll) {
  const FailOn parsed = ParseFailOn("all, growing");
  EXPECT_TRUE(parsed.kinds.Has(Kind::kJava));
  EXPECT_FALSE(parsed.named.Has(Kind::kJava));
  EXPECT_TRUE(parsed.named.Has(Kind::kGrowing));
  EXPECT_FALSE(ParseFailOn("fd").kinds.Has(Kind::kLost));
  EXPECT_TRUE(ParseFailOn("none").kinds.empty());
}

TEST(FailOn, RefusesWhatIsNoKind) {
  for (const char* text : {"", "lost,", "leak", "live", "none,lost"}) {
    EXPECT_THROW(ParseFailOn(text), InputError) << text;
  }
}

}  // namespace
}  // namespace leakgate::model
