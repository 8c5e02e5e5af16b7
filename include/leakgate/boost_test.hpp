// leakgate for Boost.Test, header-only or linked. Include it after Boost.Test, in one source file
// or more.
#pragma once

#include <leakgate/abi.h>

#include <algorithm>
#include <boost/make_shared.hpp>
#include <boost/test/framework.hpp>
#include <boost/test/results_collector.hpp>
#include <boost/test/tree/fixture.hpp>
#include <boost/test/tree/observer.hpp>
#include <boost/test/tree/test_unit.hpp>
#include <boost/test/unit_test_parameters.hpp>
#include <leakgate/flags.hpp>
#include <leakgate/frameworks/boost_test_results.hpp>
#include <leakgate/frameworks/checked_run.hpp>
#include <string>
#include <string_view>
#include <vector>
// After boost_test_results.hpp, which chooses how the assertions fail.
#include <leakgate/annotations.hpp>
#include <leakgate/assertions.hpp>

namespace leakgate::internal {

namespace unit_test = boost::unit_test;

// The scope of one test unit. It is the unit's outermost fixture, because by the time that an
// observer hears of a unit's end, Boost.Test would count a failure against its parent.
class BoostTestScope : public unit_test::test_unit_fixture {
 public:
  BoostTestScope(CheckedRun& run, const unit_test::test_unit& unit, bool is_root, const void* frame)
      : run_(run), unit_(unit), is_root_(is_root), frame_(frame) {}

  void setup() override {
    if (is_root_) return;  // Its scope is the round.
    run_.Open(unit_.p_type == unit_test::TUT_CASE ? LEAKGATE_SCOPE_TEST : LEAKGATE_SCOPE_SUITE,
              unit_.full_name().c_str());
  }

  void teardown() override {
    const Failures failures = is_root_ ? run_.End(Ending(), frame_) : run_.Close(Ending(), frame_);
    const ScopedIgnore ignore;
    for (const leakgate_failure* each = failures.get(); each != nullptr; each = each->next) {
      const std::string file(unit_.p_file_name.begin(), unit_.p_file_name.end());
      RecordInBoostTest(ResultOf(*each, file.c_str(), static_cast<int>(unit_.p_line_num)));
    }
  }

 private:
  // A suite's results do not yet include those of its tests.
  [[nodiscard]] leakgate_ending Ending() const {
    const unit_test::test_results& results = unit_test::results_collector.results(unit_.p_id);
    return results.p_assertions_failed != 0U || results.p_aborted ? LEAKGATE_ENDING_FAILED
                                                                  : LEAKGATE_ENDING_NORMAL;
  }

  CheckedRun& run_;
  const unit_test::test_unit& unit_;
  bool is_root_;
  const void* frame_;
};

class BoostTestObserver final : public unit_test::test_observer {
 public:
  BoostTestObserver() { unit_test::framework::register_observer(*this); }
  BoostTestObserver(const BoostTestObserver&) = delete;
  BoostTestObserver& operator=(const BoostTestObserver&) = delete;
  // NOLINTNEXTLINE(modernize-use-override): the base's is not virtual in every version of Boost.
  virtual ~BoostTestObserver() { unit_test::framework::deregister_observer(*this); }

  // After Boost.Test's own observers. Boost 1.74 reads an uninitialised flag if one precedes them.
  int priority() override { return 5; }

  void test_start(unit_test::counter_t /*tests*/, unit_test::test_unit_id root) override {
    namespace config = unit_test::runtime_config;
    root_ = root;
    std::string filter;
    for (const std::string& tests :
         config::get<std::vector<std::string>>(config::btrt_run_filters)) {
      filter.append(filter.empty() ? "" : ":").append(tests);
    }
    run_.Begin("boost_test", filter, 0);
  }

  // The caller also runs the fixtures, so a scan can start there. The frames between it and
  // teardown lie where the test's were, and their unused slots still hold its pointers.
  LEAKGATE_NOINLINE void test_unit_start(const unit_test::test_unit& unit) override {
    const ScopedIgnore ignore;
    auto& fixtures = FixturesOf(unit);
    fixtures.insert(fixtures.begin(), boost::make_shared<BoostTestScope>(
                                          run_, unit, unit.p_id == root_, LEAKGATE_THIS_FRAME()));
  }

  void test_unit_finish(const unit_test::test_unit& unit, unsigned long /*time*/) override {
    FixturesOf(unit).erase(FixturesOf(unit).begin());
  }

  // Boost.Test has caught a fatal signal, and tears down no fixture.
  void test_aborted() override { run_.Abandon(); }

 private:
  static std::vector<unit_test::test_unit_fixture_ptr>& FixturesOf(
      const unit_test::test_unit& unit) {
    return const_cast<unit_test::test_unit&>(unit).p_fixtures.value;
  }

  CheckedRun run_;
  unit_test::test_unit_id root_ = unit_test::INV_TEST_UNIT_ID;
};

inline BoostTestObserver boost_test_observer;

// Boost.Test refuses a flag that it does not know, unless it comes after `--`. glibc gives main's
// arguments to constructors too, and libleakgate.so has copied them by now.
#ifdef __GLIBC__
[[gnu::constructor]] static void HideFlagsFromBoostTest(int argc, char** argv) {
  LEAKGATE_CALL(leakgate_answer_help());
  char** const end = argv + argc;
  char** const flags =
      std::stable_partition(argv, end, [](const char* word) { return !IsOurFlag(word); });
  const std::string_view separator = "--";
  if (flags != end && std::find(argv, flags, separator) == flags) {
    *flags = const_cast<char*>(separator.data());
  }
}
#endif

}  // namespace leakgate::internal
