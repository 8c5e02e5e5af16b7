#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "formats/console/causes.hpp"
#include "model/values/scope_result.hpp"
#include "model/verdicts/verdict.hpp"

namespace leakgate::formats {

struct FailureOptions {
  std::size_t depth = 64;  // Frames shown for each stack.
  // The command that runs the scope again, unquoted. If empty, there is no Reproduce line.
  std::vector<std::string> reproduce;
  std::string source_root;          // Paths under this folder are shown relative to it.
  bool has_cpp_api = true;          // The test can call functions such as leakgate::IgnoreObject.
  FailedCauses* earlier = nullptr;  // Of this run. The failure adds its own causes to it.
};

struct FailureText {
  std::string file;  // Where the user's code allocated the largest group. Empty if unknown.
  std::uint32_t line = 0;
  std::string message;  // No final line end.
};

// The failure message for a verdict that fails.
FailureText DescribeFailure(const model::ScopeResult& scope, const model::Verdict& verdict,
                            const FailureOptions& options);

// The note for a verdict that does not fail. It lists findings from before `main`, from a test that
// left early, or under `fail_on=none`. Empty if there are none. No final line end.
std::string DescribeNote(const model::ScopeResult& scope, const model::Verdict& verdict,
                         const FailureOptions& options);

// The line that sends a scope's leaked bytes, accepted ones included, to CDash.
std::string CDashMeasurement(const model::Verdict& verdict);
std::string CDashMeasurement(std::uint64_t bytes);

// Quotes `word` for a POSIX shell, if it needs that.
std::string ShellQuote(const std::string& word);
std::string ShellCommand(const std::vector<std::string>& words);

}  // namespace leakgate::formats
