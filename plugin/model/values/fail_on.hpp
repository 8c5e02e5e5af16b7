#pragma once

#include <string_view>

#include "model/values/kind.hpp"

namespace leakgate::model {

struct FailOn {
  KindSet kinds;
  KindSet named;  // The kinds listed by name, and not merely covered by `all`.
};

// Takes a comma-separated list of kinds, `all` or `none`. Throws InputError, whose message does
// not name the option.
FailOn ParseFailOn(std::string_view text);

}  // namespace leakgate::model
