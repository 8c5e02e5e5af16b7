#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/values/scope_result.hpp"

namespace leakgate::model {

constexpr int kRoundsToJudgeGrowth = 3;

struct Shard {
  std::uint32_t index = 0;  // From 0.
  std::uint32_t total = 1;
};

struct ProcessInfo {
  std::string harness = "gtest";  // Or "junit", or "run".
  // How the executable was compiled, such as "gcc -g". Empty in the reports of release 0.1.
  std::string build;
  std::string program;  // The executable's path.
  std::vector<std::string> arguments;
  std::string working_directory;
  std::string host;
  std::int64_t pid = 0;
  std::string started;  // ISO 8601, UTC.
  bool enabled = true;
  std::string filter;              // --gtest_filter
  int repeat = 1;                  // --gtest_repeat
  int shuffle_seed = 0;            // Of the first round. 0 without --gtest_shuffle.
  bool runs_disabled = false;      // --gtest_also_run_disabled_tests
  std::string children;            // The option.
  std::optional<Shard> shard;      // GoogleTest's, which divides one program's tests.
  std::optional<Shard> job_shard;  // LEAKGATE_SHARD, which divides a whole run.
};

// What one process stored.
struct Report {
  std::string source;  // The file that it was read from.
  ProcessInfo process;
  std::vector<ScopeResult> scopes;
  bool finished = false;  // If not, the process crashed or was killed, or it still runs.
  std::string running;    // The label of the innermost open scope, or empty.
  std::string error;      // Why the process could not check at all, or empty.
};

}  // namespace leakgate::model
