#include "runtime/blocks/stack_recycling.hpp"

#include "runtime/blocks/origin.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

constexpr StackId kNodesWorthNoTrouble = 16'000;
// Now and then a test's stacks are kept, so that those which many tests share become permanent.
constexpr unsigned kKeepOneTestIn = 32;

unsigned tests = 0;
Epoch tests_epoch = 0;
ContextId tests_context = kNoContext;

// Whether the test allocated in one context only. StackDepot::Keep has not been called for the
// blocks of an inner scope or of a JVM, so their stacks must not be dropped.
bool IsTestsOnlyContext() {
  return this_thread.heap != nullptr && this_thread.heap->epoch == tests_epoch &&
         NextContext() == tests_context + 1 && current_epoch.load() == tests_epoch + 1 &&
         !settings.beside_jvm.load();
}

}  // namespace

void BeginRecyclingStacks() {
  stack_depot.KeepAll();
  if (!IsSingleThreaded() || stack_depot.last() < kNodesWorthNoTrouble) return;
  if (++tests % kKeepOneTestIn == 0) return;
  tests_epoch = current_epoch.load();
  tests_context = NextContext();
  stack_depot.BeginProvisional();
}

void RecycleStacks() {
  if (!IsSingleThreaded() || !IsTestsOnlyContext()) {
    stack_depot.KeepAll();
    return;
  }
  stack_depot.DropProvisional();
  this_thread.heap->trace.ForgetStacksAfter(stack_depot.last());
}

}  // namespace leakgate::runtime
