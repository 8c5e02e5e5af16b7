#pragma once

#include <string>

#include "check/explain/source_text.hpp"
#include "check/names/stack_names.hpp"

namespace leakgate::check {

// How to release a block that `frames` allocated, as a sentence. Empty if the frames do not tell.
std::string AdviceOnRelease(StackNames& names, SourceText& source, const model::Stack& frames);

}  // namespace leakgate::check
