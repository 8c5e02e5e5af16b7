#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

// The points at which a JVM in the process takes part in the check. plugin/jvm overrides them; the
// defaults serve a build without JVM support. The functions that inspect the process throw
// Inconclusive.
class JvmSupport {
 public:
  JvmSupport() = default;
  JvmSupport(const JvmSupport&) = delete;
  JvmSupport& operator=(const JvmSupport&) = delete;
  virtual ~JvmSupport() = default;

  // Throws model::InputError if `fail_on` names the kind `java` and this run cannot judge it.
  virtual void BeginRun(Inspector& inspector, int rounds);

  virtual void ScopeOpened(Inspector& /*inspector*/, Scope& /*scope*/) {}
  // Called before the scope is checked, and also if its check is skipped.
  virtual void ScopeEnded(Scope& /*scope*/) {}

  // Finds what `window` has lost, or the whole run if `window` is null. Nothing is reported twice.
  virtual std::vector<ScopeFindings> FindLost(Inspector& inspector, const Window* window,
                                              runtime::ScanRequest& request);
  virtual std::vector<model::Finding> FindOwnKinds(Inspector& /*inspector*/, Scope& /*scope*/) {
    return {};
  }

  // For a scan that looks for holders: AddRoots puts the pointers that Java objects hold into
  // `request.given_roots`, and DescribeGivenRoot names the Java field that holds one of them.
  virtual void AddRoots(runtime::ScanRequest& /*request*/) {}
  virtual std::string DescribeGivenRoot(runtime::Address /*value*/) { return {}; }

  virtual model::Frame NameFrame(std::uint32_t /*java_frame*/) { return {}; }
};

// Defined in plugin/jvm. This is the only call from the check layer to a higher layer.
JvmSupport& TheJvmSupport();

}  // namespace leakgate::check
