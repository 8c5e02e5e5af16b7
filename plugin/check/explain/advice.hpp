#pragma once

#include <string>

#include "model/values/frame.hpp"

namespace leakgate::check {

// How to release a block that `frames` allocated, as a sentence. Empty if the frames do not tell.
std::string AdviceOnRelease(const model::Stack& frames);

}  // namespace leakgate::check
