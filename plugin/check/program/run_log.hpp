#pragma once

#include <sys/types.h>

#include <string_view>

#include "formats/io/run_protocol.hpp"

namespace leakgate::check {

// Finds the run log: the file through which processes tell `leakgate run` of their events. False if
// this process does not run under that command.
bool FindRunLog();

// Empty if there is no log.
std::string_view RunLogPath();

// From now on, logs to `path`, which must stay valid, or nowhere if that is null.
void SwitchRunLog(const char* path);

// Whether `leakgate run` started this process directly, and the process has not called exec since.
bool IsFirstInRun();

// Appends an event with `text` + `more_text`. Safe in a signal handler and in the child of a vfork.
void LogRunEvent(formats::RunEvent event, pid_t process, std::string_view text = {},
                 std::string_view more_text = {});

}  // namespace leakgate::check
