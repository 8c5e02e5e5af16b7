#pragma once

#include <string_view>

namespace leakgate::check {

// The adapter for a GoogleTest program that was not built with leakgate. It does for a line such as
// `event=TestStart&name=Adds` what leakgate/gtest.hpp does for a listener's event. Call it while
// GoogleTest is writing the line, and not inside an InternalWork.
void HandleStreamedEvent(std::string_view line);

}  // namespace leakgate::check
