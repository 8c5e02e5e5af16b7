#include "check/inspect/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <leakgate/flags.hpp>
#include <optional>
#include <type_traits>

#include "check/inspect/lsan_settings.hpp"
#include "formats/io/file_list.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/fail_on.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::check {
namespace {

using internal::ForEachOption;
using internal::OptionInfo;
using model::InputError;
using std::string_view;

constexpr string_view kFlagPrefix = "--leakgate";
constexpr string_view kVariablePrefix = "LEAKGATE_";

void ParseInto(std::uint64_t& size, string_view text) {
  const auto bytes = model::ParseByteSize(text);
  if (!bytes) throw InputError("expected a size such as 4096, 4K or 1.5MiB");
  size = *bytes;
}

void ParseInto(int& count, string_view text) {
  const auto number = model::ParseNumber<int>(text);
  if (!number) throw InputError("expected a whole number");
  count = *number;
}

void ParseInto(bool& is_on, string_view text) {
  const std::optional<bool> value = model::ParseSwitch(text);
  if (!value) throw InputError("expected 1 or 0");
  is_on = *value;
}

void ParseInto(std::string& field, string_view text) { field = text; }

void ParseInto(Paths& paths, string_view text) {
  const std::vector<std::string> more = formats::SplitFileList(std::string(text));
  paths.insert(paths.end(), more.begin(), more.end());
}

runtime::Unwinder ParseUnwinder(string_view text) {
  if (text == "fast") return runtime::Unwinder::kFast;
  if (text == "boost") return runtime::Unwinder::kBoost;
  if (text == "compare") return runtime::Unwinder::kCompare;
  throw InputError("expected fast, boost or compare");
}

void CheckRange(int count, int most) {
  if (count < 1 || count > most) {
    throw InputError(fmt::format("expected a whole number from 1 to {}", most));
  }
}

// Checks what the fields' types cannot, and fills in the parsed forms.
void Interpret(Options& options) {
  CheckRange(options.depth, runtime::kMaxDepth);
  CheckRange(options.timeout, 3600);
  const model::FailOn fail_on = model::ParseFailOn(options.fail_on);
  options.limits.threshold = options.threshold;
  options.limits.stack_threshold = options.stack_threshold;
  options.limits.fail_on = fail_on.kinds;
  options.named_kinds = fail_on.named;
  options.chosen_unwinder = ParseUnwinder(options.unwinder);
}

struct Given {
  std::string spelling;  // As the user wrote the name, such as LEAKGATE_DEPTH.
  std::string name;
  std::optional<std::string> value;  // A flag may have none.
};

void Set(const Given& given, Options& options) {
  bool is_known = false;
  ForEachOption(options, [&](const OptionInfo& option, auto& field) {
    if (given.name != option.name) return;
    is_known = true;
    if (!given.value && !std::is_same_v<decltype(field), bool&>) {
      throw InputError(
          fmt::format("{0} needs a value: write {0}={1}", given.spelling, option.value_name));
    }
    const std::string value = given.value.value_or("1");
    try {
      ParseInto(field, value);
      Interpret(options);
    } catch (const InputError& error) {
      throw InputError(fmt::format("bad value '{}' for option {} ({}): {}", value, given.name,
                                   given.spelling, error.what()));
    }
  });
  if (!is_known) {
    throw InputError(
        fmt::format("unknown option {}. The options are: {}.", given.spelling, OptionNames()));
  }
}

// A source is the code, the variables or the flags. Suppression files add up within one source,
// and replace those of a weaker source.
void Apply(const std::vector<Given>& source, Options& options) {
  if (std::any_of(source.begin(), source.end(),
                  [](const Given& given) { return given.name == "suppressions"; })) {
    options.suppressions.clear();
  }
  for (const Given& given : source) Set(given, options);
}

// The letters to insert, delete, replace or swap, to turn one text into the other.
std::size_t EditDistance(string_view from, string_view to) {
  std::vector edits(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& best = edits[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                       edits[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        best = std::min(best, edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

// Build scripts set such variables as LEAKGATE_DIR too, so only a near miss is taken for a typo.
bool ResemblesOption(string_view name) {
  constexpr std::size_t kMostEdits = 2;
  bool resembles = false;
  Options options;
  ForEachOption(options, [&](const OptionInfo& option, auto& /*field*/) {
    resembles |= EditDistance(name, option.name) <= std::min(kMostEdits, name.size() / 3);
  });
  return resembles;
}

// Those for every program, or with a `target` such as "@cipher_test", those for that program alone.
std::vector<Given> FromVariables(const char* const* environment, string_view target) {
  std::vector<Given> source;
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    const string_view variable = *environment;
    const std::size_t equals = variable.find('=');
    // CI systems set a variable that has no value to the empty text.
    if (!model::StartsWith(variable, kVariablePrefix) || equals >= variable.size() - 1) continue;
    const string_view spelling = variable.substr(0, equals);
    const string_view stem = spelling.substr(0, spelling.find('@'));
    const std::string name = model::LowerCase(stem.substr(kVariablePrefix.size()));
    if (spelling.substr(stem.size()) != target || !ResemblesOption(name)) continue;
    source.push_back({std::string(spelling), name, std::string(variable.substr(equals + 1))});
  }
  return source;
}

// Bazel keeps the files that a test leaves in this folder.
std::string BazelOutputs(const char* const* environment) {
  constexpr string_view kStart = "TEST_UNDECLARED_OUTPUTS_DIR=";
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (model::StartsWith(*environment, kStart)) return *environment + kStart.size();
  }
  return {};
}

std::vector<Given> FromFlags(const std::vector<std::string>& arguments) {
  std::vector<Given> source;
  for (const std::string& argument : arguments) {
    if (!internal::IsOurFlag(argument)) continue;
    const std::size_t equals = argument.find('=');
    Given given{argument.substr(0, equals), "", std::nullopt};
    given.name = given.spelling.substr(kFlagPrefix.size() + 1);
    std::replace(given.name.begin(), given.name.end(), '-', '_');
    if (equals != std::string::npos) given.value = argument.substr(equals + 1);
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
  Interpret(options);
  Apply(from_code, options);
  if (options.output.empty()) options.output = BazelOutputs(environment);
  if (IsLsanTurnedOff()) options.enabled = false;
  Apply(FromVariables(environment, ""), options);
  Apply(FromVariables(environment, std::string("@") + program_invocation_short_name), options);
  Apply(FromFlags(arguments), options);
  return options;
}

std::string OptionNames() {
  std::vector<string_view> names;
  ForEachOption(Options(), [&names](const OptionInfo& option, const auto&) {
    names.emplace_back(option.name);
  });
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string OptionsHelp() {
  std::string help =
      "Leak checks (leakgate). Each flag is also a variable, such as LEAKGATE_THRESHOLD:\n";
  ForEachOption(Options(), [&help](const OptionInfo& option, const auto& initial) {
    help += fmt::format("  {}_{}={}\n      {}.\n", kFlagPrefix, option.name, option.value_name,
                        internal::HelpOf(option, initial));
  });
  return help;
}

}  // namespace leakgate::check
