// The same tests for Catch2, doctest and Boost.Test. test_adapters.py knows the right verdicts.

#if defined(WITH_CATCH2) && __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#elif defined(WITH_CATCH2)
#include <catch2/catch.hpp>
#elif defined(WITH_DOCTEST)
#include <doctest/doctest.h>
#else
#include <boost/test/data/monomorphic/generators/xrange.hpp>
#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>
#endif

#include <csignal>
#include <cstdlib>
#include <leakgate/annotations.hpp>
#include <leakgate/assertions.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef WITH_CATCH2
#define CASE(name) TEST_CASE(#name)
#define FIXTURE_CASE(name, fixture) TEST_CASE_METHOD(fixture, #name)
#define PART SECTION
#elif defined(WITH_DOCTEST)
#define CASE(name) TEST_CASE(#name)
#define FIXTURE_CASE(name, fixture) TEST_CASE_FIXTURE(fixture, #name)
#define PART SUBCASE
#else
#define CASE BOOST_AUTO_TEST_CASE
#define FIXTURE_CASE BOOST_FIXTURE_TEST_CASE
#define CHECK(condition) BOOST_CHECK(condition)
#define REQUIRE(condition) BOOST_REQUIRE(condition)
#define INFO BOOST_TEST_INFO
#endif

namespace {

void* volatile kept = nullptr;
void* volatile cache = nullptr;

[[gnu::noinline]] void* TakeBlock(std::size_t bytes) {
  void* block = std::malloc(bytes);
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

bool IsAskedFor(const char* variable) { return std::getenv(variable) != nullptr; }

struct LeakyFixture {
  LeakyFixture() : buffer(TakeBlock(88)) {}
  void* buffer;
};

}  // namespace

CASE(clean_records) {
  const std::string text(100, 'x');
  INFO(text);
  CHECK((text == std::string(100, 'x')));
}

CASE(leak_in_helper) { TakeBlock(14); }
CASE(leak_in_body) { kept = std::malloc(21), kept = nullptr; }
CASE(leak_in_other_body) { kept = std::malloc(22), kept = nullptr; }
FIXTURE_CASE(leak_in_fixture, LeakyFixture) {}
FIXTURE_CASE(leak_in_same_fixture, LeakyFixture) {}

CASE(clean_by_annotations) {
  leakgate::IgnoreObject(TakeBlock(500));
  leakgate::SetThreshold(30);
  TakeBlock(30);
}

CASE(clean_by_skipping) {
  leakgate::SkipCheck("a reason");
  TakeBlock(31);
}

CASE(clean_statements) {
  EXPECT_NO_LEAKS(std::free(TakeBlock(8)));
  EXPECT_NO_LEAKS_ON_OOM(std::free(TakeBlock(9)));
  EXPECT_NO_LEAKS_ON_OOM(std::free(TakeBlock(9)));
  ASSERT_NO_ALLOCATIONS(kept = nullptr) << "never shown";
}

CASE(statements_fail) {
  EXPECT_NO_LEAKS(TakeBlock(41)) << "streamed " << 7;
  ASSERT_PEAK_BYTES_LE(10, std::free(TakeBlock(42)));
  EXPECT_NO_LEAKS(TakeBlock(43));
}

CASE(assertion_fails) {
  void* block = TakeBlock(51);
  REQUIRE((block == nullptr));
  std::free(block);
}

CASE(exception_escapes) {
  TakeBlock(52);
  throw std::runtime_error("a message too long for the inline buffer");
}

CASE(clean_unless_asked) {
  if (IsAskedFor("CRASH")) std::raise(SIGSEGV);
  if (IsAskedFor("KEEP")) cache = TakeBlock(61);
  static std::vector<void*> registry;
  if (IsAskedFor("REGISTER")) registry.push_back(TakeBlock(62));
}

CASE(clean_when_dropping) {
  if (IsAskedFor("DROP")) cache = nullptr;
}

#ifdef PART
CASE(clean_sections) {
  const std::string shared(100, 'x');
  PART("first, with a name too long for the inline buffer") {
    PART("inner") { CHECK(!shared.empty()); }
  }
  PART("second") { CHECK(!shared.empty()); }
}

CASE(leak_in_section) {
  PART("before") { CHECK(true); }
  PART("outer") {
    PART("guilty") { TakeBlock(71); }
  }
  PART("after") {}
}

TEST_CASE("leak, with [odd] * signs") { TakeBlock(72); }
#endif

#ifdef WITH_CATCH2
CASE(clean_generator) {
  const std::string text =
      GENERATE(as<std::string>(), "a value too long for the inline buffer", "b");
  CHECK(!text.empty());
}

CASE(leak_for_values) {
  if (GENERATE(1, 2, 3, 4) % 3 != 1) TakeBlock(81);
}
#elif defined(WITH_DOCTEST)
TEST_SUITE("suite") {
  static void Helper() { TakeBlock(82); }
  CASE(leak_in_suite) { Helper(); }
}
#else
BOOST_DATA_TEST_CASE(leak_for_values, boost::unit_test::data::xrange(3), value) {
  if (value == 1) TakeBlock(81);
}

static void SetUpSuite() {
  if (IsAskedFor("LEAK_IN_SUITE")) TakeBlock(83);
}

BOOST_AUTO_TEST_SUITE(suite, *boost::unit_test::fixture(&SetUpSuite))
CASE(clean_in_suite) { CHECK(true); }
BOOST_AUTO_TEST_SUITE_END()
#endif
