#pragma once

// The last check runs when the static objects of the program and of its libraries are gone. It
// finds what their destructors have dropped, such as the entries of a registry that deletes none.

#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"
#include "runtime/basics.hpp"

namespace leakgate::check {

class LastCheck {
 public:
  // Call it at the end of a run. `check` is called at exit, with the `frame` for a scan. If it
  // returns false, an exit status of 0 becomes 1.
  void Schedule(bool (*check)(const void* frame));

  std::vector<ScopeFindings> FindLost(Inspector& inspector, const void* frame);

 private:
  // The mocks in gMock's table, which dies at exit. Each is under Mock::AllowLeak, or else gMock
  // itself fails the run.
  runtime::MappedVector<runtime::Address> mocks_;
};

}  // namespace leakgate::check
