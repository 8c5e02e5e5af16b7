#pragma once

#include <string>

#include "model/values/frame.hpp"

namespace leakgate::model {

// The label that views show for a stack without frames.
constexpr const char* kNoStack = "(no stack)";

// The signature, or for a frame without a name, `libz.so.1+0x4a10`.
std::string FullLabel(const Frame& frame);

// The same without parameters and template arguments, as pprof shows it.
std::string ShortLabel(const Frame& frame);

}  // namespace leakgate::model
