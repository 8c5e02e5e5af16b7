#pragma once

#include <leakgate/options.hpp>
#include <string>
#include <utility>
#include <vector>

#include "model/values/scope_result.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {

// The fields of leakgate::Options, and the parsed form of those that it keeps as text.
struct Options : leakgate::Options {
  model::Limits limits;
  model::KindSet named_kinds;  // The kinds that `fail_on` names one by one, not through `all`.
  runtime::Unwinder chosen_unwinder = runtime::Unwinder::kFast;
};

using Setting = std::pair<std::string, std::string>;  // An option's name and value.

// Flags among `arguments` beat variables among `environment`, which beat `code`. Throws
// model::InputError for an unknown option or a bad value.
Options ReadOptions(const std::vector<Setting>& code, const char* const* environment,
                    const std::vector<std::string>& arguments);

// Separated by a comma and a space.
std::string OptionNames();

std::string OptionsHelp();

}  // namespace leakgate::check
