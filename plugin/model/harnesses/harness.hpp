#pragma once

// A harness is what runs the tests: a test framework, or `leakgate run` for a whole program. All
// that leakgate knows about one is in its subclass of Harness, in this folder. Its adapter, which
// reports tests through leakgate/abi.h, is the only other code that it needs.

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/report.hpp"

namespace leakgate::model {

// What must be run again to reproduce some findings.
struct Rerun {
  const ProcessInfo& process;
  const ScopeResult& scope;
  std::set<std::string> other_tests;  // Tests whose leftover threads had a part in the findings.
  bool needs_rounds = false;
  std::string fail_on;  // Empty if the default will do.
};

// The flag and the environment variable by which a user sets one number of the harness's.
struct HarnessSetting {
  std::string flag;
  const char* variable;
};

// The settings that divide one program's tests among processes.
struct ShardSettings {
  HarnessSetting index;
  HarnessSetting total;
  std::vector<std::string_view> flag_files;  // The flags that name a file of more flags.
};

// A `function` parameter is a name as BareName gives it. Each default means "none" or "no".
class Harness {
 public:
  Harness() = default;
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  virtual ~Harness() = default;

  // As leakgate_begin_run takes it, and as reports store it.
  [[nodiscard]] virtual std::string_view Name() const { return {}; }
  // Whether the tests are C++ code in the harness's own process. Such tests can call leakgate's C++
  // API, and only symbols tell the harness's blocks from the tests' blocks.
  [[nodiscard]] virtual bool HasCppTests() const { return false; }
  // If so, leakgate prints on standard error, because its lines would spoil the XML.
  [[nodiscard]] virtual bool WritesXmlToStandardOutput() const { return false; }

  // Recognise the harness's frames, which failure messages hide. A `library` looks like "libgtest".
  [[nodiscard]] virtual bool IsOwnLibrary(std::string_view /*library*/) const { return false; }
  [[nodiscard]] virtual bool IsOwnFrame(const Frame& /*frame*/,
                                        std::string_view /*function*/) const {
    return false;
  }
  // Whether the frame calls tests and fixtures. Stacks are cut at the innermost such frame.
  [[nodiscard]] virtual bool IsRunner(const Frame& /*frame*/) const { return false; }
  // Removes the outermost of the `frames` that its runner has called, if they only pass the call
  // on.
  virtual void DropGlue(std::vector<const Frame*>& /*frames*/) const {}
  // Whether the frame directly calls a test body. If the body ends in a tail call, this frame is
  // the only sign of it.
  [[nodiscard]] virtual bool CallsTestBody(const Frame& /*frame*/) const { return false; }

  // Recognise the functions of tests and fixtures, which a fingerprint leaves out.
  [[nodiscard]] virtual bool IsInTestBody(std::string_view /*function*/) const { return false; }
  [[nodiscard]] virtual bool IsFixtureFunction(std::string_view /*function*/) const {
    return false;
  }
  // Like those two, for names so common that they count only below this harness's runner.
  [[nodiscard]] virtual bool IsEntryPoint(std::string_view /*function*/) const { return false; }
  // The name without the numbers that the harness's macros put in it, which a new test would
  // change. A test body that has only a number is kNumberedTestBody.
  [[nodiscard]] virtual std::string StableName(std::string function) const { return function; }

  // Recognise the harness's variables, whose blocks are not reported as retained. A variable that
  // passes only MayBeOwnVariable counts if the harness also allocated the block that it points to.
  [[nodiscard]] virtual bool IsOwnVariable(std::string_view /*name*/) const { return false; }
  [[nodiscard]] virtual bool MayBeOwnVariable(std::string_view /*name*/) const { return false; }
  // Whether this frame of the harness's allocates a table that points to mocks without owning them.
  [[nodiscard]] virtual bool AllocatesMockTable(const Frame& /*frame*/) const { return false; }

  // The arguments that select tests, for a harness whose adapter cannot find them out.
  [[nodiscard]] virtual std::string FilterIn(const std::vector<std::string>& /*arguments*/) const {
    return {};
  }
  // How to run tests again. The command is unquoted.
  [[nodiscard]] virtual std::vector<std::string> RerunCommand(const Rerun& /*rerun*/) const {
    return {};
  }
  [[nodiscard]] virtual std::optional<ShardSettings> Sharding() const { return std::nullopt; }
};

const Harness& GoogleTest();
const Harness& Catch2();
const Harness& Doctest();
const Harness& BoostTest();
const Harness& JUnit();
const Harness& PrebuiltGoogleTest();
const Harness& WholeProgram();

// An unknown name gives a Harness with all the defaults.
const Harness& HarnessNamed(std::string_view name);
const std::vector<const Harness*>& AllHarnesses();

// Whether any harness answers yes, as in AnyHarness(&Harness::IsRunner, frame). All are asked
// because a stack does not say which harness it ran under, and a JNI test can run under two.
template <typename Question, typename... Arguments>
bool AnyHarness(Question question, const Arguments&... arguments) {
  const std::vector<const Harness*>& all = AllHarnesses();
  return std::any_of(all.begin(), all.end(),
                     [&](const Harness* harness) { return (harness->*question)(arguments...); });
}

}  // namespace leakgate::model
