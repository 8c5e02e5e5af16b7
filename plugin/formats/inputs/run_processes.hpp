#pragma once

// What the run log (see formats/io/run_protocol.hpp) and the reports say of each process.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/values/report.hpp"

namespace leakgate::formats {

// One process id, which stays the same across exec.
struct RunProcess {
  std::string name;
  std::string ctest_name;
  int unanswered_execs = 0;
  bool is_selected = false;  // It began a check, or is a fork of a process that did.
  bool has_listener = false;
  std::vector<std::string> failures;
  int reports = 0;
  bool is_unfinished = false;
  std::string excuse;  // Why the process was not checked.
};

using RunProcesses = std::map<std::int64_t, RunProcess>;

// Throws model::InputError.
void ReadRunLog(const std::string& path, RunProcesses& processes);

std::int64_t ProcessOfReport(std::string_view path);
void NoteReport(const model::Report& report, RunProcess& process);

// Why the process has no verdict, or nothing. `signal` killed it, unless that is 0.
std::string WhyUnchecked(const RunProcess& process, bool is_alive, int signal);

}  // namespace leakgate::formats
