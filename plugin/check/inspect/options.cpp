#include "check/inspect/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <leakgate/flags.hpp>

#include "check/inspect/lsan_settings.hpp"
#include "formats/io/file_list.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/fail_on.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"
#include "runtime/unwind/fast_unwinder.hpp"

namespace leakgate::check {
namespace {

using model::InputError;
using std::string_view;

constexpr string_view kFlagPrefix = "--leakgate";
constexpr string_view kVariablePrefix = "LEAKGATE_";

std::string Lowered(string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lowered;
}

std::uint64_t ParseBytes(string_view text) {
  const auto bytes = model::ParseByteSize(text);
  if (!bytes) throw InputError("expected a size such as 4096, 4K or 1.5MiB");
  return *bytes;
}

std::uint32_t ParseCount(string_view text, std::uint32_t most) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size() || count < 1 || count > most) {
    throw InputError(fmt::format("expected a whole number from 1 to {}", most));
  }
  return count;
}

bool ParseSwitch(string_view text) {
  const std::string word = Lowered(text);
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  throw InputError("expected 1 or 0");
}

runtime::Unwinder ParseUnwinder(string_view text) {
  if (text == "fast") return runtime::Unwinder::kFast;
  if (text == "boost") return runtime::Unwinder::kBoost;
  if (text == "compare") return runtime::Unwinder::kCompare;
  throw InputError("expected fast, boost or compare");
}

void SetFailOn(Options& options, string_view text) {
  const model::FailOn fail_on = model::ParseFailOn(text);
  options.limits.fail_on = fail_on.kinds;
  options.named_kinds = fail_on.named;
}

void AddSuppressions(Options& options, string_view text) {
  for (std::string& path : formats::SplitFileList(std::string(text))) {
    options.suppressions.push_back(std::move(path));
  }
}

struct Option {
  string_view name;
  string_view value;
  string_view help;
  void (*set)(Options&, string_view);
};

constexpr string_view kSwitch = "0|1";

constexpr std::array kOptions{
    Option{"threshold", "SIZE",
           "Fail a test that leaks more than this: 4096, 4K, 1.5MiB. Default 0.",
           [](Options& to, string_view text) { to.limits.threshold = ParseBytes(text); }},
    Option{"stack_threshold", "SIZE", "Do not count groups of this size or less. Default 0.",
           [](Options& to, string_view text) { to.limits.stack_threshold = ParseBytes(text); }},
    Option{"fail_on", "KINDS",
           "Of lost, jni, retained, growing, fd, thread, mmap and java; or all, or none. "
           "Default lost,jni.",
           SetFailOn},
    Option{"suppressions", "FILES", "Files in LeakSanitizer's or Valgrind's syntax, with commas.",
           AddSuppressions},
    Option{"baseline", "FILE", "Accepted findings, written by `leakgate baseline`.",
           [](Options& to, string_view text) { to.baseline = text; }},
    Option{"output", "FOLDER", "Write one JSON report for each process there.",
           [](Options& to, string_view text) { to.output = text; }},
    Option{"depth", "FRAMES", "Frames kept for each stack. Default 64.",
           [](Options& to, string_view text) { to.depth = ParseCount(text, runtime::kMaxDepth); }},
    Option{"unwinder", "fast|boost|compare", "How stacks are captured. Default fast.",
           [](Options& to, string_view text) { to.unwinder = ParseUnwinder(text); }},
    Option{"zero_fill", kSwitch, "Clear new blocks, so that old pointers hide no leak. Default 1.",
           [](Options& to, string_view text) { to.zero_fill = ParseSwitch(text); }},
    Option{"quarantine", kSwitch,
           "Reuse no freed address while a pointer to it is left. Default 1.",
           [](Options& to, string_view text) { to.quarantine = ParseSwitch(text); }},
    Option{"show_held", kSwitch,
           "Print the root and the path that hold each block that a test leaves. Default 0.",
           [](Options& to, string_view text) { to.show_held = ParseSwitch(text); }},
    Option{"enabled", kSwitch, "0 checks nothing, and is safe under sanitizers and Valgrind.",
           [](Options& to, string_view text) { to.enabled = ParseSwitch(text); }},
    Option{"timeout", "SECONDS", "Wait this long for other threads to stand still. Default 10.",
           [](Options& to, string_view text) { to.timeout_seconds = ParseCount(text, 3600); }},
};

const Option* FindOption(string_view name) {
  const auto* found = std::find_if(kOptions.begin(), kOptions.end(),
                                   [name](const Option& option) { return option.name == name; });
  return found == kOptions.end() ? nullptr : found;
}

// A setting, and how the user spelled its name.
struct Given {
  std::string spelling;
  std::string name;
  std::string value;
};

// The files of one source add up, and replace those of a weaker source.
void Apply(const std::vector<Given>& source, Options& options) {
  if (std::any_of(source.begin(), source.end(),
                  [](const Given& given) { return given.name == "suppressions"; })) {
    options.suppressions.clear();
  }
  for (const Given& given : source) {
    const Option* option = FindOption(given.name);
    if (option == nullptr) {
      std::string names;
      for (const Option& known : kOptions) names += fmt::format(", {}", known.name);
      throw InputError(
          fmt::format("unknown option {}. The options are:{}.", given.spelling, names.substr(1)));
    }
    try {
      option->set(options, given.value);
    } catch (const InputError& error) {
      throw InputError(fmt::format("bad value '{}' for option {} ({}): {}", given.value, given.name,
                                   given.spelling, error.what()));
    }
  }
}

// Other parts of leakgate read some of these, and build scripts say with the rest where it is.
bool IsOtherVariable(string_view name) {
  return model::IsAnyOf(
      name.substr(name.rfind('_') + 1),
      {"shard", "hooks",   "run",        "root",   "dir", "home", "prefix",  "path",   "version",
       "tree",  "bin",     "lib",        "libs",   "jar", "cli",  "command", "source", "src",
       "build", "library", "repository", "commit", "url", "tag",  "ref"});
}

std::vector<Given> FromVariables(const char* const* environment) {
  std::vector<Given> source;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const string_view variable = *environment;
    const std::size_t equals = variable.find('=');
    // CI systems set a variable that has no value to the empty text.
    if (!model::StartsWith(variable, kVariablePrefix) || equals >= variable.size() - 1) continue;
    const string_view spelling = variable.substr(0, equals);
    const std::string name = Lowered(spelling.substr(kVariablePrefix.size()));
    if (IsOtherVariable(name)) continue;
    source.push_back({std::string(spelling), name, std::string(variable.substr(equals + 1))});
  }
  return source;
}

std::vector<Given> FromFlags(const std::vector<std::string>& arguments) {
  std::vector<Given> source;
  for (const std::string& argument : arguments) {
    if (!internal::IsOurFlag(argument)) continue;
    const std::size_t equals = argument.find('=');
    Given given{argument.substr(0, equals), "", "1"};
    given.name = given.spelling.substr(kFlagPrefix.size() + 1);
    std::replace(given.name.begin(), given.name.end(), '-', '_');
    const Option* option = FindOption(given.name);
    if (equals != std::string::npos) {
      given.value = argument.substr(equals + 1);
    } else if (option != nullptr && option->value != kSwitch) {
      throw InputError(fmt::format("{0} needs a value: write {0}={1}", argument, option->value));
    }
    source.push_back(std::move(given));
  }
  return source;
}

}  // namespace

Options ReadOptions(const std::vector<Setting>& code, const char* const* environment,
                    const std::vector<std::string>& arguments) {
  std::vector<Given> from_code;
  from_code.reserve(code.size());
  for (const auto& [name, value] : code) from_code.push_back({"Options::" + name, name, value});
  Options options;
  Apply(from_code, options);
  if (IsLsanTurnedOff()) options.enabled = false;
  Apply(FromVariables(environment), options);
  Apply(FromFlags(arguments), options);
  return options;
}

std::string OptionsHelp() {
  std::string help =
      "Leak checks (leakgate). Each flag is also a variable, such as LEAKGATE_THRESHOLD:\n";
  for (const Option& option : kOptions) {
    help +=
        fmt::format("  {}_{}={}\n      {}\n", kFlagPrefix, option.name, option.value, option.help);
  }
  return help;
}

}  // namespace leakgate::check
