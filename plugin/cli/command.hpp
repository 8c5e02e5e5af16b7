#pragma once

#include <memory>
#include <stdexcept>

#include "cli/parameters.hpp"

namespace leakgate::cli {

constexpr int kSuccess = 0;
constexpr int kFindings = 1;  // Only from gate, run, test, attach and watch.
constexpr int kUnusable = 2;  // Bad usage, or input that cannot be trusted.

// Arguments that parse but make no sense together. The user is pointed to --help.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One subcommand. It is listed in commands.cpp.
class Command {
 public:
  Command() = default;
  virtual ~Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  // Binds the command's members to its arguments.
  virtual void Declare(Parameters& parameters) = 0;

  // Returns the exit status. Any std::exception is printed and becomes kUnusable.
  virtual int Run() = 0;
};

}  // namespace leakgate::cli
