#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace leakgate::cli {

struct Parameter {
  // A vector takes many values. Numbers are decimal and never negative.
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, std::uint64_t*,
                              std::optional<std::uint64_t>*, double*>;

  std::string names;       // "-o,--output", or "INPUT" for a positional argument.
  std::string value_name;  // "FILE".
  Target target;           // Keeps its value if the argument is absent.
  std::string help;
  bool required = false;
  std::vector<std::string> choices;

  Parameter& Required(bool is_required = true) {
    required = is_required;
    return *this;
  }
  Parameter& OneOf(std::vector<std::string> values) {
    choices = std::move(values);
    return *this;
  }
};

// What a command accepts, as plain data, so that only parser.cpp has to compile CLI11.
struct Parameters {
  std::deque<Parameter> list;
  std::string examples;
  std::string details;  // Shown by --help after the summary.
  // If set, receives `COMMAND...` untouched: all after `--`, or from the first positional on.
  std::vector<std::string>* trailing_command = nullptr;

  Parameter& Option(std::string names, std::string value_name, Parameter::Target target,
                    std::string help) {
    return list.emplace_back(
        Parameter{std::move(names), std::move(value_name), target, std::move(help), false, {}});
  }
  // NOLINTNEXTLINE(readability-non-const-parameter): the parser writes through it.
  Parameter& Flag(std::string names, bool* target, std::string help) {
    return Option(std::move(names), "", target, std::move(help));
  }
  Parameter& Positional(std::string name, Parameter::Target target, std::string help) {
    return Option(std::move(name), "", target, std::move(help)).Required();
  }
  void AddExample(const std::string& command, const std::string& purpose) {
    examples += "\n  " + command + "\n      " + purpose;
  }
};

}  // namespace leakgate::cli
