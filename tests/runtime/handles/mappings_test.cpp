#include "runtime/handles/mappings.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

#include "support/random_values.hpp"

namespace leakgate::runtime {
namespace {

using support::Between;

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
