#include "jvm/kinds/staged_search.hpp"

#include "check/inspect/rescan.hpp"
#include "jvm/heap/collection.hpp"
#include "jvm/heap/java_roots.hpp"
#include "jvm/heap/java_threads.hpp"
#include "jvm/kinds/jdk_owners.hpp"
#include "jvm/kinds/unreleased_resources.hpp"
#include "jvm/vm/java_vm.hpp"
#include "jvm/vm/jdk_modules.hpp"

namespace leakgate::jvm {
namespace {

using runtime::ScanRequest;
using runtime::ScanResult;

// Whether a Cleaner or a finalizer of the JDK's frees the block. Such a block cannot be lost, and
// to see that happen would take a garbage collection.
bool HasJdksCleaner(const runtime::Block& block) {
  const JdkOwner owner = JdkOwnerOf(block.stack);
  return owner == JdkOwner::kDirectBuffer || owner == JdkOwner::kZlibStream;
}

void RunStages(check::Inspector& inspector, const UnreleasedResources& resources,
               ScanRequest& request, ScanResult& result) {
  const Visit visit;
  const auto scan = [&] {
    ListIdleThreads(visit.env(), request.idle_threads);
    check::ScanUntilSure(inspector, request, result, runtime::Doubt::kBusyThreads);
    resources.UnwatchReleased(request);
    return request.has_questions();
  };
  if (!scan()) return;
  // Try without a garbage collection first: a full one shrinks the Java heap, which slows later
  // tests.
  FindStrongJavaRoots(request);
  if (!scan()) return;
  CollectAndClean(visit.env());
  // Between the Java heap walk and the scan, a thread can move a handle from its stack into an
  // object, so that both miss it.
  check::ScanUntilSure(inspector, request, result, runtime::Doubt::kNone, [&] {
    resources.UnwatchReleased(request);
    const std::size_t references_not_followed = FindJavaRoots(request);
    ListIdleThreads(visit.env(), request.idle_threads);
    return references_not_followed != 0;
  });
  resources.UnwatchReleased(request);
}

}  // namespace

std::vector<check::ScopeFindings> SearchInStages(check::Inspector& inspector,
                                                 const check::Window* window,
                                                 ScanRequest& request) {
  request.suspects.EraseIf(HasJdksCleaner);
  UnreleasedResources resources(inspector, window);
  resources.Watch(request);
  ScanResult result;
  if (request.has_questions() || resources.AnyIsOnAnotherThread()) {
    ListJdkModules(request.skipped_modules);
    if (java_vm.alive.load()) {
      RunStages(inspector, resources, request, result);
    } else {
      GiveLastJavaRoots(request);
      check::ScanUntilSure(inspector, request, result);
    }
  }
  std::vector<check::ScopeFindings> findings = ReportLost(inspector, request.suspects, result);
  resources.Report(request, findings);
  return findings;
}

void AddJavaRoots(ScanRequest& request) {
  ListJdkModules(request.skipped_modules);
  if (!java_vm.alive.load()) {
    GiveLastJavaRoots(request);
    return;
  }
  const Visit visit;
  CollectAndClean(visit.env());
  FindJavaRoots(request);
  ListIdleThreads(visit.env(), request.idle_threads);
}

}  // namespace leakgate::jvm
