#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/values/scope_result.hpp"
#include "runtime/blocks/settings.hpp"

namespace leakgate::check {

struct Options {
  model::Limits limits;
  model::KindSet named_kinds;  // Those that `fail_on` spells out.
  std::vector<std::string> suppressions;
  std::string baseline;
  std::string output;
  std::uint32_t depth = 64;
  runtime::Unwinder unwinder = runtime::Unwinder::kFast;
  bool zero_fill = true;
  bool quarantine = true;
  bool show_held = false;
  bool enabled = true;
  std::uint32_t timeout_seconds = 10;
};

using Setting = std::pair<std::string, std::string>;

// Flags among `arguments` beat variables among `environment`, which beat `code`. Throws
// model::InputError for an unknown option or a bad value.
Options ReadOptions(const std::vector<Setting>& code, const char* const* environment,
                    const std::vector<std::string>& arguments);

std::string OptionsHelp();

}  // namespace leakgate::check
