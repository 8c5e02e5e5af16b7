#pragma once

#include <string>

#include "check/inspect/options.hpp"

namespace leakgate::check {

// Whether a process that finds a run log is checked as a whole. `leakgate run` checks every
// process. `leakgate test` checks the programs of a CTest test, apart from system tools. A test
// with the option `children` checks the programs that the option names.
struct Selection {
  bool is_checked = true;
  std::string ctest_name;
};

// Call it once, before main. Throws model::InputError.
Selection SelectThisProcess();

// Whether a test with the option `children` started this process, or is this process.
bool IsUnderChildrenOption();
bool IsUnderTestCommand();

// In GoogleTest's "threadsafe" style, a death test executes the test program again.
bool IsExecutedForDeathTest();

Options OptionsOfSelectedProgram();

// Keeps descendants from joining the run.
void LeaveRun();

// Keeps descendants from being checked as a part of this process's CTest test.
void LeaveCTestTest();

}  // namespace leakgate::check
