#pragma once

#include <cstdint>

#include "check/names/stack_names.hpp"
#include "model/values/finding.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {

enum class Unwinding : std::uint8_t { kNone, kThroughFunction, kThroughConstructor };

// Names the exception that unwound through the function that allocated the block, or that got it
// from the allocating one, while the block was outstanding.
Unwinding ExplainException(StackNames& names, const runtime::Block& block,
                           model::Explanation& explanation);

}  // namespace leakgate::check
