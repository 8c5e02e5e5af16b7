#include "cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>

#include "model/values/text.hpp"

namespace leakgate::cli {
namespace {

// CLI11's own conversions read "010" as octal, wrap "-1" around and accept "nan".
struct Store {
  const std::string& name;
  const std::string& text;

  void operator()(bool* target) const { *target = true; }
  void operator()(std::string* target) const { *target = text; }
  void operator()(std::vector<std::string>* target) const { target->push_back(text); }
  void operator()(std::optional<std::uint64_t>* target) const { (*this)(&target->emplace()); }
  void operator()(std::uint64_t* target) const {
    const auto number = model::ParseNumber<std::uint64_t>(text);
    if (!number) throw UsageError(name + " takes a whole number, not '" + text + "'");
    *target = *number;
  }
  void operator()(double* target) const {
    *target = model::ParseNumber<double>(text).value_or(-1);
    if (!std::isfinite(*target) || *target < 0) {
      throw UsageError(name + " takes a number, 0 or more, not '" + text + "'");
    }
  }
};

// CLI11 wraps help only from version 2.5 on.
std::string Wrapped(std::string text, std::size_t width) {
  for (std::size_t start = 0; text.size() - start > width; ++start) {
    const std::size_t space = text.rfind(' ', start + width);
    if (space == std::string::npos || space < start) break;
    text[start = space] = '\n';
  }
  return text;
}

void Register(const Parameter& parameter, CLI::App& app) {
  const std::string choices = fmt::format("{}", fmt::join(parameter.choices, ", "));
  const std::string help =
      Wrapped(parameter.help + (choices.empty() ? "" : ". One of: " + choices), 50);
  if (auto* const* flag = std::get_if<bool*>(&parameter.target)) {
    app.add_flag(parameter.names, **flag, help);
    return;
  }
  const auto store = [&parameter, choices](const CLI::results_t& texts) {
    const std::string name = parameter.names.substr(parameter.names.rfind(',') + 1);
    for (const std::string& text : texts) {
      // An unset shell variable must not turn `--baseline "$FILE"` into no baseline.
      if (text.empty()) throw UsageError(name + " is empty");
      if (!choices.empty() &&
          std::count(parameter.choices.begin(), parameter.choices.end(), text) == 0) {
        throw UsageError(fmt::format("{} takes one of {}, not '{}'", name, choices, text));
      }
      std::visit(Store{name, text}, parameter.target);
    }
    return true;
  };
  CLI::Option* option = app.add_option(parameter.names, store, help);
  option->required(parameter.required)->type_name(parameter.value_name);
  if (std::holds_alternative<std::vector<std::string>*>(parameter.target)) {
    option->take_all();
    if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  }
}

}  // namespace

bool ParseArguments(const Parameters& parameters, std::vector<std::string> arguments) {
  CLI::App app;
  for (const Parameter& parameter : parameters.list) Register(parameter, app);

  std::vector<std::string> from_dashes;
  if (parameters.trailing_command != nullptr) {
    const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
    from_dashes.assign(dashes, arguments.end());
    arguments.erase(dashes, arguments.end());
    app.prefix_command();
  }

  std::reverse(arguments.begin(), arguments.end());  // CLI11 takes them from the back.
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  if (parameters.trailing_command != nullptr) {
    std::vector<std::string>& command = *parameters.trailing_command;
    command = app.remaining();
    if (!command.empty() && command[0].rfind('-', 0) == 0) {
      throw UsageError("unknown option " + command[0]);
    }
    // After the program's name, `--` is the program's own.
    const int ours = command.empty() && !from_dashes.empty() ? 1 : 0;
    command.insert(command.end(), from_dashes.begin() + ours, from_dashes.end());
  }
  return true;
}

std::string GeneralHelp(const std::vector<CommandEntry>& commands) {
  CLI::App app("leakgate judges and shows leak reports from tests, and heap dumps.", "leakgate");
  app.set_version_flag("-V,--version", LEAKGATE_VERSION);
  app.require_subcommand(1)->get_formatter()->column_width(16);
  for (const CommandEntry& command : commands) {
    app.add_subcommand(std::string(command.name), std::string(command.summary));
  }
  app.footer(R"(Examples:
  leakgate gate reports --baseline leaks.json
  leakgate report reports --format html -o leaks.html
  leakgate top app.0042.heap --by module
  leakgate gate --help

An INPUT is a leakgate report, a folder of them, or a heap dump; `-` is standard
input. The exit status is 0 for success, 1 for findings (but never from report,
top or diff), and 2 for bad usage or input that cannot be trusted.)");
  return app.help();
}

std::string CommandHelp(const CommandEntry& command, const Parameters& parameters) {
  CLI::App app(Wrapped(std::string(command.summary) + ". " + parameters.details, 80) + "\n",
               "leakgate " + std::string(command.name));
  for (const Parameter& parameter : parameters.list) Register(parameter, app);
  if (parameters.trailing_command != nullptr) {
    app.add_option("COMMAND")
        ->description("The program and its arguments, after --")
        ->expected(1, -1);
  }
  return app.footer("Examples:" + parameters.examples)->help();
}

}  // namespace leakgate::cli
