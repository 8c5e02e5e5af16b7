#pragma once

#include <sys/types.h>

#include <string_view>

#include "formats/io/run_protocol.hpp"

namespace leakgate::check {

// False if this process does not run under `leakgate run`.
bool FindRunLog();

// Whether this process is the one that the command started, still in its first program.
bool IsFirstInRun();

// Safe in a signal handler, and in the child of a vfork. The text is the two parts joined.
void LogRunEvent(formats::RunEvent event, pid_t process, std::string_view text = {},
                 std::string_view more_text = {});

}  // namespace leakgate::check
