// Catch2 and doctest call a test body something like DOCTEST_ANON_FUNC_19. That tells a reader
// nothing, and the number changes when a test is added above it.
#pragma once

#include <string>
#include <string_view>

#include "model/values/frame.hpp"

namespace leakgate::model {

// The bare name, without such numbers.
std::string StableName(std::string_view function);

// Whether a stable name is that of such a body, or of a lambda in it.
bool IsGeneratedTestBody(std::string_view name);

// Renames such frames after `test`, so that leaks in the bodies of two tests have two causes.
void NameTestBodies(Stack& frames, const std::string& test);

}  // namespace leakgate::model
