#include "check/children/child_variables.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "check/children/child_settings.hpp"
#include "formats/io/run_protocol.hpp"
#include "formats/io/run_setup.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

// Part of the environment. It is changed in place, because setenv is not safe beside other threads.
std::array<char, PATH_MAX> log_variable{};
const Options* options_of_tests = nullptr;

char* FindEntry(char* const* environment, std::string_view name) {
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (model::StartsWith(*environment, name) && (*environment)[name.size()] == '=') {
      return *environment;
    }
  }
  return nullptr;
}

}  // namespace

void SetVariablesOfChildren(const Options& options, const std::string& options_file,
                            const std::string& scratch_folder) {
  options_of_tests = &options;
  setenv(formats::kParentOptionsVariable, options_file.c_str(), 1);
  putenv(log_variable.data());
  if (!NamesPrograms(options)) return;
  Dl_info library{};
  dladdr(&log_variable, &library);
  formats::PreloadInChildren(std::filesystem::absolute(library.dli_fname), scratch_folder);
}

void UnsetVariablesOfChildren() {
  options_of_tests = nullptr;
  unsetenv(formats::kRunLogVariable);
}

void SetLogOfChildren(const std::string& path) {
  fmt::format("{}={}", formats::kRunLogVariable, path)
      .copy(log_variable.data(), log_variable.size() - 1);
}

runtime::Variables VariablesForNamedChild(const runtime::ProgramCall& call) {
  runtime::Variables added{};
  if (options_of_tests == nullptr || call.path == nullptr ||
      !NamesProgram(*options_of_tests, call.path)) {
    return added;
  }
  std::size_t count = 0;
  for (const char* name :
       {"LD_PRELOAD", formats::kRunLogVariable, formats::kParentOptionsVariable}) {
    char* entry = FindEntry(environ, name);
    if (entry != nullptr && FindEntry(call.environment, name) == nullptr) added[count++] = entry;
  }
  return added;
}

}  // namespace leakgate::check
