#pragma once

#include <cstddef>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "runtime/scan/scan.hpp"

namespace leakgate::jvm {

// A thread that native code attached may pile up this many local references in one scope.
constexpr std::size_t kMostLocalReferences = 512;

// The kind `jni`, for one search.
class UnreleasedResources {
 public:
  // Those of `window` or, without one, of the whole run.
  UnreleasedResources(check::Inspector& inspector, const check::Window* window);

  // Whether a verdict depends on which threads are idle.
  [[nodiscard]] bool AnyIsOnAnotherThread() const;

  // A reference, a string or an array is judged like a block: it is lost when no scan meets its
  // value. So one that is cached is no leak.
  void Watch(runtime::ScanRequest& request) const;
  void UnwatchReleased(runtime::ScanRequest& request) const;

  // Adds the findings after the last scan, and sees to it that none is reported again.
  void Report(const runtime::ScanRequest& request, std::vector<check::ScopeFindings>& findings);

 private:
  [[nodiscard]] bool IsInQuestion(const JniResource& resource) const;
  void DropFewLocalReferences();
  [[nodiscard]] std::vector<JniResource> StillOut() const;

  check::Inspector& inspector_;
  const check::Window* window_;
  std::vector<JniResource> resources_;
};

}  // namespace leakgate::jvm
