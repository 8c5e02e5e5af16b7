#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "cli/run/run_process.hpp"
#include "formats/inputs/run_processes.hpp"
#include "model/verdicts/baseline.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::cli {

// What the processes of one run have left behind.
struct RunOutcome {
  model::Summary summary;
  formats::RunProcesses processes;
  std::size_t checked_processes = 0;
  bool only_reports = true;           // Every scope was checked under fail_on=none.
  bool is_turned_off = false;         // A process ran with enabled=0.
  std::vector<std::string> errors;    // Checks that should have worked, and did not.
  std::vector<std::string> warnings;  // Processes that cannot be checked, such as killed ones.
  std::vector<std::string> unfinished_reports;
};

struct RunFiles {
  std::string log;
  std::string reports;                  // A folder, which other runs may share.
  std::set<std::string> older_reports;  // The folder's files from before this run.
  bool checks_every_process = true;
};

RunOutcome ReadRunOutcome(const RunFiles& files, const std::string& name, const EndedProcess& first,
                          const model::Baseline& baseline);

}  // namespace leakgate::cli
