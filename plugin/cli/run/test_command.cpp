#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/run/ctest_tests.hpp"
#include "cli/run/other_frameworks.hpp"
#include "cli/run/preloading_command.hpp"
#include "formats/io/environment.hpp"
#include "formats/io/printable.hpp"
#include "formats/io/run_protocol.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

// The system's folders, CTest's own, and those in PATH unless a test runs in or above them: such a
// folder holds the project's programs. Each ends in a slash.
std::string ToolFolders(const std::string& ctest, const std::vector<formats::CTestEntry>& tests) {
  namespace fs = std::filesystem;
  std::error_code absent;
  std::set<std::string> project;
  for (const formats::CTestEntry& test : tests) project.insert(test.working_directory);
  std::string folders =
      "/bin/:/sbin/:/lib/:/lib64/:/usr/bin/:/usr/sbin/:/usr/lib/:/usr/lib64/:/usr/libexec/:/snap/"
      ":" +
      (fs::canonical(ctest).parent_path() / "").string();
  for (const std::string_view entry : model::Split(formats::EnvironmentVariable("PATH"), ':')) {
    if (!model::StartsWith(entry, "/") || !fs::is_directory(entry, absent)) continue;
    const std::string folder = fs::canonical(entry) / "";
    if (std::none_of(project.begin(), project.end(), [&](const std::string& directory) {
          return directory.size() > 1 && model::StartsWith(folder, directory + "/");
        })) {
      folders += ":" + folder;
    }
  }
  return folders;
}

std::string ListSome(const std::set<std::string>& names) {
  constexpr std::size_t kMostListed = 10;
  const auto end = std::next(names.begin(), static_cast<int>(std::min(names.size(), kMostListed)));
  return fmt::format("{}{}", fmt::join(names.begin(), end, ", "),
                     end == names.end() ? "" : " and more");
}

// Says so before the run, which may be long, and would end without a test seen.
void RefuseOtherHarness(const std::string& program) {
  const std::string name(model::BaseName(program));
  if (model::IsAnyOf(name, {"mvn", "mvnw", "gradle", "gradlew"})) {
    throw model::InputError(fmt::format(
        "`leakgate test` cannot follow the Java tests of {}. Add leakgate's agent and jar to the "
        "build, as docs/jni.md shows",
        name));
  }
  if (const OtherFramework* framework = FindUnlinkedFramework(program)) {
    throw model::InputError(fmt::format(
        "{} uses {}, and `leakgate test` follows only GoogleTest. For a verdict on each test, link "
        "{} (docs/install.md). To check the program as a whole, use `leakgate run`",
        name, framework->name, framework->target));
  }
}

void WarnOfOtherFrameworks(const std::vector<formats::CTestEntry>& tests) {
  std::map<std::string, std::set<std::string>> tests_of_program;
  for (const formats::CTestEntry& test : tests) {
    if (!test.command.empty()) tests_of_program[test.command.front()].insert(test.name);
  }
  std::map<const OtherFramework*, std::set<std::string>> tests_of_framework;
  for (auto& [program, names] : tests_of_program) {
    if (const OtherFramework* framework = FindUnlinkedFramework(program)) {
      tests_of_framework[framework].merge(names);
    }
  }
  for (const auto& [framework, names] : tests_of_framework) {
    PrintWarning(formats::Printable(fmt::format(
        "these CTest tests use {}, so each is checked as a whole and counts as one test. For a "
        "verdict on each of their cases, link {}: {}",
        framework->name, framework->target, ListSome(names))));
  }
}

// The CTest tests in which no process wrote a report.
std::set<std::string> UncheckedCTestTests(const formats::RunProcesses& processes) {
  std::set<std::string> names;
  for (const auto& [pid, process] : processes) {
    if (!process.ctest_name.empty()) names.insert(process.ctest_name);
  }
  for (const auto& [pid, process] : processes) {
    if (process.reports != 0) names.erase(process.ctest_name);
  }
  return names;
}

bool HasSeenTest(const RunOutcome& outcome) {
  const auto& scopes = outcome.summary.scopes;
  return std::any_of(scopes.begin(), scopes.end(), [](const auto& scope) {
    return scope.second.kind == model::ScopeKind::kTest;
  });
}

class TestCommand : public PreloadingCommand {
 public:
  void Declare(Parameters& parameters) override {
    parameters.details =
        "Preloads leakgate, and checks each test of every GoogleTest program that the command "
        "runs. If the command is ctest, its other tests are checked too. Exits with 1 for "
        "findings, with 2 if a check could not run or no test was seen, and otherwise with the "
        "command's status.";
    DeclareCommand(parameters);
    parameters.AddExample("leakgate test -- ./cipher_test", "Fail each test that leaks");
    parameters.AddExample("leakgate test -o reports -- ctest --test-dir build -j8",
                          "Check a whole project, and keep the reports for `leakgate baseline`");
  }

 private:
  std::string_view Name() const override { return "test"; }

  bool Select(const std::string& program, const ScratchFolder& scratch) override {
    std::vector<formats::CTestEntry> tests;
    if (model::IsAnyOf(model::BaseName(program), {"ctest", "ctest3"})) {
      tests = ListCTestTests(program, command(), scratch);
      for (const formats::CTestEntry& test : tests) {
        if (test.command.empty()) unbuilt_.insert(test.name);
      }
      WarnOfOtherFrameworks(tests);
      formats::StoreCTestNames(tests, scratch.PathOf("ctest"));
      setenv(formats::kCTestFolderVariable, scratch.PathOf("ctest").c_str(), 1);
      setenv(formats::kCTestNameVariable, "", 1);
    } else {
      RefuseOtherHarness(program);
    }
    setenv(formats::kToolFoldersVariable, ToolFolders(program, tests).c_str(), 1);
    return false;
  }

  std::string Review(RunOutcome& outcome, const EndedProcess& first) const override {
    if (const std::set<std::string> names = UncheckedCTestTests(outcome.processes);
        !names.empty()) {
      outcome.warnings.push_back(
          fmt::format("{} had no program that could be checked, apart from system tools: {}",
                      model::FormatCount(names.size(), "CTest test"), ListSome(names)));
    }
    if (!unbuilt_.empty()) {
      outcome.warnings.push_back(
          "these CTest tests had no program when the run began, so they were checked only if they "
          "use GoogleTest: " +
          ListSome(unbuilt_));
    }
    // A run that was stopped or has checking off says so, and keeps its status.
    const bool has_cause = first.signal != 0 || !outcome.errors.empty() || outcome.is_turned_off;
    if (!HasSeenTest(outcome) && !has_cause) {
      outcome.errors.emplace_back(
          "no test was seen. Give a GoogleTest program, or `ctest`, and a filter that matches a "
          "test. To check any other program as a whole, use `leakgate run`");
    }
    // A test program that was run directly has already shown its failures.
    return outcome.processes.at(first.pid).has_listener ? "" : DescribeCauses(outcome.summary);
  }

  void PrintCounts(const RunOutcome& outcome, bool fails, int /*status*/) const override {
    if (!HasSeenTest(outcome) && !fails) return;
    std::set<std::string> leaking;
    for (const auto& [label, scope] : outcome.summary.scopes) {
      if (scope.fails && scope.status == model::CheckStatus::kChecked) leaking.insert(label);
    }
    std::cerr << fmt::format(
        "leakgate: {} checked in {} {}, {}.\n",
        model::FormatCount(CountTests(outcome.summary, model::CheckStatus::kChecked), "test"),
        model::FormatCount(outcome.checked_processes),
        outcome.checked_processes == 1 ? "process" : "processes", CountCauses(outcome.summary));
    if (!leaking.empty()) {
      std::cerr << "leakgate: leaks in " << formats::Printable(ListSome(leaking)) << ".\n";
    }
  }

  std::set<std::string> unbuilt_;
};

}  // namespace

std::unique_ptr<Command> MakeTestCommand() { return std::make_unique<TestCommand>(); }

}  // namespace leakgate::cli
