// Gives the listed cases to one framework. It is linked after them, so the list is complete.

#ifdef WITH_CATCH2
#include <leakgate/catch2.hpp>
#elif defined(WITH_DOCTEST)
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <leakgate/doctest.hpp>
#else
#define BOOST_TEST_MODULE conformance
#include <boost/test/included/unit_test.hpp>
#include <leakgate/boost_test.hpp>
#endif

#include "cases.hpp"

namespace {

bool RegisterCases() {
  unsigned line = 0;  // doctest runs its tests in the order of their lines.
  for (const shim::ListedCase& each : shim::Cases()) {
    ++line;
#ifdef WITH_CATCH2
    const Catch::AutoReg added(Catch::makeTestInvoker(each.run), {__FILE__, line}, "", {each.name});
#elif defined(WITH_DOCTEST)
    doctest::detail::regTest(
        doctest::detail::TestCase(each.run, __FILE__, line, doctest::detail::TestSuite() * "") *
        each.name);
#else
    boost::unit_test::framework::master_test_suite().add(
        boost::unit_test::make_test_case(each.run, each.name, __FILE__, line));
#endif
  }
  return true;
}

const bool are_registered = RegisterCases();

}  // namespace
