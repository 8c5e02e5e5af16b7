#pragma once

// A harness is what runs the tests: GoogleTest, JUnit, or `leakgate run` for a whole program. All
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

// What has to run again for some findings to show.
struct Rerun {
  const ProcessInfo& process;
  const ScopeResult& scope;
  std::set<std::string> other_tests;  // They had a part in it.
  bool needs_rounds = false;
  std::string fail_on;  // Empty if the default will do.
};

// How a user gives a number to the harness.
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

// A `function` is a name as BareName gives it. Each default means "none" or "no".
class Harness {
 public:
  Harness() = default;
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;
  virtual ~Harness() = default;

  // As leakgate_begin_run takes it, and as reports store it.
  [[nodiscard]] virtual std::string_view Name() const { return {}; }
  // Whether tests are C++ in the harness's own process. They can then call leakgate's C++ API, and
  // only symbols tell the harness's blocks from theirs.
  [[nodiscard]] virtual bool HasCppTests() const { return false; }

  // Its frames, which a failure hides. A `library` is named as in "libgtest".
  [[nodiscard]] virtual bool IsOwnLibrary(std::string_view /*library*/) const { return false; }
  [[nodiscard]] virtual bool IsOwnFrame(const Frame& /*frame*/,
                                        std::string_view /*function*/) const {
    return false;
  }
  // The frames that call tests and fixtures. A stack is cut at the first.
  [[nodiscard]] virtual bool IsRunner(const Frame& /*frame*/) const { return false; }
  // The direct caller of a test body, which is all that a tail call leaves of it.
  [[nodiscard]] virtual bool CallsTestBody(const Frame& /*frame*/) const { return false; }

  // The names of tests and fixtures, which a fingerprint leaves out.
  [[nodiscard]] virtual bool IsInTestBody(std::string_view /*function*/) const { return false; }
  [[nodiscard]] virtual bool IsFixtureFunction(std::string_view /*function*/) const {
    return false;
  }

  // Its own tables. What they hold is not retained by the program. A variable that only may be its
  // own is so if the harness allocated what it points to.
  [[nodiscard]] virtual bool IsOwnVariable(std::string_view /*name*/) const { return false; }
  [[nodiscard]] virtual bool MayBeOwnVariable(std::string_view /*name*/) const { return false; }
  // Whether this frame of its own allocates a table that lists mocks, and does not own them.
  [[nodiscard]] virtual bool AllocatesMockTable(const Frame& /*frame*/) const { return false; }

  // How to run tests again. The command is unquoted.
  [[nodiscard]] virtual std::vector<std::string> RerunCommand(const Rerun& /*rerun*/) const {
    return {};
  }
  [[nodiscard]] virtual std::optional<ShardSettings> Sharding() const { return std::nullopt; }
};

const Harness& GoogleTest();
const Harness& JUnit();
const Harness& WholeProgram();

// For a name that this release does not know, one with every default.
const Harness& HarnessNamed(std::string_view name);
const std::vector<const Harness*>& AllHarnesses();

// A stack does not say which harness it ran under, and a JNI test can run under two. So questions
// about frames go to all: AnyHarness(&Harness::IsRunner, frame).
template <typename Question, typename... Arguments>
bool AnyHarness(Question question, const Arguments&... arguments) {
  const std::vector<const Harness*>& all = AllHarnesses();
  return std::any_of(all.begin(), all.end(),
                     [&](const Harness* harness) { return (harness->*question)(arguments...); });
}

}  // namespace leakgate::model
