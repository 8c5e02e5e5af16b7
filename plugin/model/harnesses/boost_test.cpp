// Boost.Test. The adapter is leakgate/boost_test.hpp.

#include <algorithm>

#include "model/harnesses/harness.hpp"
#include "model/harnesses/rerun.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"

namespace leakgate::model {
namespace {

// For the function that constructs a test's class and calls its body, the name of that class.
std::string_view ClassInvokedBy(std::string_view function) {
  for (const std::string_view suffix : {"_invoker", "_invoker::run", "::test_method"}) {
    if (EndsWith(function, suffix)) return function.substr(0, function.size() - suffix.size());
  }
  return {};
}

class BoostTestHarness : public Harness {
 public:
  std::string_view Name() const override { return "boost_test"; }
  bool HasCppTests() const override { return true; }
  bool WritesXmlToStandardOutput() const override { return true; }

  bool IsOwnLibrary(std::string_view library) const override {
    return StartsWith(library, "libboost_unit_test_framework");
  }

  bool IsOwnFrame(const Frame& frame, std::string_view function) const override {
    return IsOwnName(function) || Contains(frame.file, "include/boost/test/");
  }

  bool IsRunner(const Frame& frame) const override {
    return StartsWithAny(frame.function,
                         {"boost::execution_monitor::", "boost::unit_test::framework::run(",
                          "boost::unit_test::framework::state::execute_test_tree("});
  }

  // The runner calls a test through boost::function and a generated invoker, which constructs the
  // test's class around its fixture.
  void DropGlue(std::vector<const Frame*>& frames) const override {
    const auto outermost = [&frames] { return BareName(frames.back()->function); };
    while (!frames.empty() && StartsWith(outermost(), "boost::")) frames.pop_back();
    if (frames.size() < 2) return;
    const std::string invoker = outermost();
    const std::string test(ClassInvokedBy(invoker));
    const std::string callee = BareName(frames[frames.size() - 2]->function);
    // Only a data-driven test has a test_method that is not its body.
    const bool is_body = EndsWith(invoker, "::test_method") && !StartsWith(callee, test + "::");
    if (test.empty() || is_body || StartsWith(callee, invoker + "::")) return;
    frames.pop_back();
    const std::string constructor = UnqualifiedName(test);
    if (frames.size() > 1 &&
        (callee == test + "::" + constructor || callee == test + "::~" + constructor)) {
      frames.pop_back();
    }
  }

  bool IsEntryPoint(std::string_view function) const override {
    return !ClassInvokedBy(function).empty() || Contains(function, "::test_method::") ||
           IsAnyOf(function.substr(function.rfind(':') + 1), {"_impl", "setup", "teardown"});
  }

  bool MayBeOwnVariable(std::string_view name) const override { return IsOwnName(name); }

  // The program's own arguments come after `--`. leakgate's flags may too.
  std::vector<std::string> RerunCommand(const Rerun& rerun) const override {
    std::vector<std::string> arguments = OwnArguments(rerun.process);
    if (!NeedsWholeRun(rerun)) {
      arguments.erase(arguments.begin(), std::find(arguments.begin(), arguments.end(), "--"));
      arguments.insert(arguments.begin(), "--run_test=" + rerun.scope.name);
    }
    return CommandWith(rerun, arguments);
  }

 private:
  static bool IsOwnName(std::string_view name) {
    return StartsWithAny(name, {"boost::unit_test::", "boost::test_tools::", "boost::runtime::",
                                "boost::execution_monitor::", "boost::basic_wrap_stringstream::"});
  }
};

}  // namespace

const Harness& BoostTest() {
  static const auto* harness = new BoostTestHarness;
  return *harness;
}

}  // namespace leakgate::model
