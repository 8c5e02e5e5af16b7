#pragma once

#include <cstddef>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "check/inspect/lost_blocks.hpp"
#include "jvm/jni/jni_resources.hpp"
#include "runtime/scan.hpp"

namespace leakgate::jvm {

// A thread that native code attached may pile up this many local references in one scope.
constexpr std::size_t kMostLocalReferences = 512;

// Finds the kind `jni`: JNI resources that were never released. An object serves one search.
class UnreleasedResources {
 public:
  // Considers the resources acquired in `window`, or in the whole run if `window` is null.
  UnreleasedResources(check::Inspector& inspector, const check::Window* window);

  // Whether another live thread holds one of the resources. It is a leak only if that thread is
  // idle.
  [[nodiscard]] bool AnyIsOnAnotherThread() const;

  // Makes the scan look for the handles of references, string characters and array elements. Like a
  // block, such a resource is lost only if its handle is stored nowhere, so a cached one is no
  // leak.
  void Watch(runtime::ScanRequest& request) const;
  void UnwatchReleased(runtime::ScanRequest& request) const;

  // Call after the last scan. Adds the findings, and marks their resources as reported.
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
