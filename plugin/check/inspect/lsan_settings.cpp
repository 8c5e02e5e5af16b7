#include "check/inspect/lsan_settings.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "formats/inputs/suppression_reader.hpp"
#include "formats/io/environment.hpp"
#include "formats/io/printable.hpp"
#include "formats/io/this_process.hpp"
#include "model/values/text.hpp"
#include "runtime/process.hpp"

#define LEAKGATE_IF_DEFINED extern "C" __attribute__((weak, visibility("default")))
LEAKGATE_IF_DEFINED const char* BuiltInSuppressions() __asm__("__lsan_default_suppressions");
LEAKGATE_IF_DEFINED const char* BuiltInOptions() __asm__("__lsan_default_options");
LEAKGATE_IF_DEFINED const char* BuiltInAsanOptions() __asm__("__asan_default_options");
LEAKGATE_IF_DEFINED int IsTurnedOff() __asm__("__lsan_is_turned_off");

namespace leakgate::check {
namespace {

namespace fs = std::filesystem;

// Finds the option `wanted` in a list of NAME=VALUE options. A value may be quoted.
void TakeOption(std::string_view options, std::string_view wanted, std::string& result) {
  constexpr std::string_view kSeparators = " ,:\t\r\n";
  for (std::size_t equals = 0; (equals = options.find('=')) != std::string_view::npos;) {
    std::string_view name = options.substr(0, equals);
    name.remove_prefix(name.find_last_of(kSeparators) + 1);
    options.remove_prefix(equals + 1);
    const std::string_view quote = options.substr(0, options.find_first_of("\"'") == 0 ? 1 : 0);
    options.remove_prefix(quote.size());
    const std::string_view value =
        options.substr(0, options.find_first_of(quote.empty() ? kSeparators : quote));
    options.remove_prefix(std::min(value.size() + 1, options.size()));
    if (name == wanted) result = value;
  }
}

// `result` is what applies if LeakSanitizer's own options do not have it.
std::string LsanOption(std::string_view name, std::string result = {}) {
  if (BuiltInOptions != nullptr) TakeOption(BuiltInOptions(), name, result);
  TakeOption(formats::EnvironmentVariable("LSAN_OPTIONS"), name, result);
  return result;
}

std::vector<model::SuppressionRule> RulesOfOptions() {
  const std::string path = LsanOption("suppressions");
  if (path.empty()) return {};
  std::error_code missing;
  const fs::path beside_program = formats::ProgramFile().parent_path() / path;
  for (const fs::path& place : {fs::path(path), beside_program}) {
    if (fs::exists(place, missing)) return formats::ReadSuppressions(place);
  }
  // Only a warning: the variable may be meant for another program, and missing rules hide no leak.
  std::fprintf(stderr, "leakgate: LSAN_OPTIONS names the suppressions %s, which do not exist.\n",
               formats::Printable(path).c_str());
  return {};
}

}  // namespace

bool IsLsanTurnedOff() { return IsTurnedOff != nullptr && IsTurnedOff() != 0; }

bool IsLeakDetectionOff() {
  if (!runtime::sanitizer.is_joined) return false;
  std::string value;
  if (BuiltInAsanOptions != nullptr) TakeOption(BuiltInAsanOptions(), "detect_leaks", value);
  TakeOption(formats::EnvironmentVariable("ASAN_OPTIONS"), "detect_leaks", value);
  return model::ParseSwitch(LsanOption("detect_leaks", value)) == false;
}

std::vector<model::SuppressionRule> LsanSuppressions() {
  std::vector<model::SuppressionRule> rules = RulesOfOptions();
  if (BuiltInSuppressions == nullptr) return rules;
  for (model::SuppressionRule& rule :
       formats::ParseSuppressions(BuiltInSuppressions(), "__lsan_default_suppressions()")) {
    rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace leakgate::check
