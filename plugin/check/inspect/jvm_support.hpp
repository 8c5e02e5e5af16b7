#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"
#include "runtime/scan/scan.hpp"

namespace leakgate::check {

// How a guest, which is a managed runtime in the same process, takes part in the check. This class
// itself is the case of no guest. The functions that look into the process throw Inconclusive.
class JvmSupport {
 public:
  JvmSupport() = default;
  JvmSupport(const JvmSupport&) = delete;
  JvmSupport& operator=(const JvmSupport&) = delete;
  virtual ~JvmSupport() = default;

  // Throws model::InputError if `fail_on` names a kind of the guest's that cannot be judged.
  virtual void BeginRun(Inspector& inspector, int rounds);

  virtual void ScopeOpened(Inspector& /*inspector*/, Scope& /*scope*/) {}
  // Before its check, and also if it gets none.
  virtual void ScopeEnded(Scope& /*scope*/) {}

  // Finds and settles what the window or, without one, the whole run has lost.
  virtual std::vector<ScopeFindings> FindLost(Inspector& inspector, const Window* window,
                                              runtime::ScanRequest& request);
  virtual std::vector<model::Finding> FindOwnKinds(Inspector& /*inspector*/, Scope& /*scope*/) {
    return {};
  }

  // For a scan that asks who holds a block, and then for the given root with this value.
  virtual void AddRoots(runtime::ScanRequest& /*request*/) {}
  virtual std::string DescribeGivenRoot(runtime::Address /*value*/) { return {}; }

  virtual model::Frame NameFrame(std::uint32_t /*java_frame*/) { return {}; }
};

// The check layer's one call to a higher layer. plugin/jvm defines it, as it does the runtime's
// upcalls.
JvmSupport& TheJvmSupport();

}  // namespace leakgate::check
