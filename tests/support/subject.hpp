#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/process.hpp"

namespace leakgate::scenarios {

using Variables = std::map<std::string, std::string>;

inline std::string Subject(const std::string& name) { return SUBJECTS "/" + name; }

// Standard error is added to `out`.
inline support::ProcessResult Execute(const std::vector<std::string>& command,
                                      Variables variables = {}) {
  support::ProcessOptions options;
  options.environment = std::move(variables);
  support::ProcessResult result = support::RunProcess(command, options);
  result.out += std::exchange(result.err, {});
  return result;
}

inline support::ProcessResult RunOne(const std::string& subject, const std::string& test,
                                     const Variables& variables = {}) {
  return Execute({Subject(subject), "--gtest_filter=" + test}, variables);
}

// Preloads leakgate, and after it a library that is one of the subjects.
inline Variables AfterUs(const std::string& library) {
  return {{"LD_PRELOAD", LIBRARY " " + Subject(library)}};
}

inline std::size_t Occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// The exit status, and pieces of the output in their order.
inline testing::AssertionResult Shows(const support::ProcessResult& result, int status,
                                      const std::vector<std::string>& pieces = {}) {
  if (result.status != status)
    return testing::AssertionFailure() << "not " << status << ": " << result;
  std::size_t at = 0;
  for (const std::string& piece : pieces) {
    at = result.out.find(piece, at);
    if (at == std::string::npos)
      return testing::AssertionFailure() << "no '" << piece << "': " << result;
    at += piece.size();
  }
  return testing::AssertionSuccess();
}

}  // namespace leakgate::scenarios
