#include "check/program/selection.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "check/children/child_settings.hpp"
#include "check/inspect/process_arguments.hpp"
#include "check/program/run_log.hpp"
#include "formats/io/ctest_names.hpp"
#include "formats/io/environment.hpp"
#include "formats/io/this_process.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using formats::EnvironmentVariable;

// The path that was given to exec. For a script, this is not the interpreter's.
const char* ExecutedPath() { return runtime::PointerTo<const char>(getauxval(AT_EXECFN)); }

// Changes a variable that is set. A shell has its own setenv, which does not work before its main.
void ReplaceVariable(std::string_view name, const std::string& value) {
  const std::string prefix = std::string(name) + "=";
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (model::StartsWith(*entry, prefix)) *entry = (new std::string(prefix + value))->data();
  }
}

std::string NameOfCTestTest() {
  std::string name(EnvironmentVariable(formats::kCTestNameVariable));
  const std::string folder(EnvironmentVariable(formats::kCTestFolderVariable));
  if (!name.empty() || folder.empty()) return name;
  std::vector<std::string> command = ProcessArguments();
  // A script's arguments start with its interpreter.
  command.erase(command.begin(), std::find(command.begin(), command.end(), ExecutedPath()));
  name = formats::FindCTestName(command, folder);
  ReplaceVariable(formats::kCTestNameVariable, name);
  return name;
}

bool IsSystemTool() {
  const std::string file = formats::ProgramFile();
  const std::vector<std::string_view> folders =
      model::Split(EnvironmentVariable(formats::kToolFoldersVariable), ':');
  return std::any_of(folders.begin(), folders.end(),
                     [&file](std::string_view folder) { return model::StartsWith(file, folder); });
}

}  // namespace

bool IsExecutedForDeathTest() {
  const std::vector<std::string> arguments = ProcessArguments();
  return std::any_of(arguments.begin(), arguments.end(), [](const std::string& argument) {
    return model::StartsWith(argument, "--gtest_internal_run_death_test=");
  });
}

bool IsUnderChildrenOption() {
  return !EnvironmentVariable(formats::kParentOptionsVariable).empty();
}

bool IsUnderTestCommand() { return !EnvironmentVariable(formats::kToolFoldersVariable).empty(); }

Selection SelectThisProcess() {
  if (IsUnderChildrenOption()) {
    if (!IsExecutedForDeathTest()) {
      return {NamesProgram(OptionsOfSelectedProgram(), ExecutedPath()), {}};
    }
    LeaveRun();
    return {false, {}};
  }
  if (!IsUnderTestCommand()) return {};
  std::string name = NameOfCTestTest();
  return {!name.empty() && !IsSystemTool(), name};
}

Options OptionsOfSelectedProgram() {
  // Read only the environment. The program may be passing its --leakgate flags on to a child.
  if (!IsUnderChildrenOption()) return ReadOptions({}, environ, {});
  Options options =
      ReadOptionsOfParent(std::string(EnvironmentVariable(formats::kParentOptionsVariable)));
  AdaptToChild(options, RunLogPath());
  return options;
}

void LeaveRun() { ReplaceVariable(formats::kRunLogVariable, ""); }

void LeaveCTestTest() {
  ReplaceVariable(formats::kCTestNameVariable, "");
  ReplaceVariable(formats::kCTestFolderVariable, "");
}

}  // namespace leakgate::check
