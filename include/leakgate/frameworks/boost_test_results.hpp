// Records a result as Boost.Test's own assertions do. Not for direct use.
#pragma once

#include <boost/test/test_tools.hpp>
#include <cstddef>
#include <leakgate/frameworks/results.hpp>

namespace leakgate::internal {

inline void RecordInBoostTest(const Result& result) {
  namespace tools = boost::test_tools::tt_detail;
  const bool holds = result.message.empty();
  tools::report_assertion(holds, BOOST_TEST_LAZY_MSG((holds ? "leakgate" : result.message.c_str())),
                          result.file, static_cast<std::size_t>(result.line),
                          result.is_fatal ? tools::REQUIRE : tools::CHECK, tools::CHECK_MSG, 0);
}

}  // namespace leakgate::internal

#undef LEAKGATE_RECORD_RESULT
#define LEAKGATE_RECORD_RESULT ::leakgate::internal::RecordInBoostTest
