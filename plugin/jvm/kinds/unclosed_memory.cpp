#include "jvm/kinds/unclosed_memory.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "jvm/heap/collection.hpp"
#include "jvm/heap/java_threads.hpp"
#include "jvm/kinds/jdk_owners.hpp"
#include "jvm/vm/java_vm.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"
#include "runtime/stack.hpp"

namespace leakgate::jvm {
namespace {

// What Java threads have freed for other threads. A hook cannot ask the JVM whether its thread runs
// Cleaners, so that is found out later, by the thread's JNIEnv.
struct ForeignFrees {
  using Key = std::tuple<runtime::ContextId, runtime::StackId, runtime::Address>;

  static ForeignFrees& Get() {
    static auto* frees = new ForeignFrees;
    return *frees;
  }
  std::mutex mutex;
  std::map<Key, model::Amount> amounts;
};

constexpr runtime::Address kCheckingThread = 0;

bool CanBeClosed(const runtime::Block& block) {
  const JdkOwner owner = JdkOwnerOf(block.stack);
  return owner != JdkOwner::kDirectBuffer && owner != JdkOwner::kArena;
}

void NoteFree(const runtime::Block& block) {
  if (block.context == runtime::kNoContext || block.state != runtime::BlockState::kLive) return;
  const runtime::ThreadRecord* record = runtime::this_thread.record;
  const bool is_foreign =
      record == nullptr || record->id != runtime::GetContext(block.context).thread;
  // JDK 8 lets the thread that forces a collection run some of the Cleaners.
  const bool is_in_check = runtime::this_thread.internal_depth != 0;
  const JNIEnv* env = is_foreign || is_in_check ? CurrentEnv() : nullptr;
  if (env == nullptr || !CanBeClosed(block)) return;
  ForeignFrees& frees = ForeignFrees::Get();
  const std::scoped_lock lock(frees.mutex);
  frees.amounts[{block.context, block.stack,
                 is_in_check ? kCheckingThread : runtime::AddressOf(env)}] += {block.size, 1};
}

// Also forgets the frees of scopes that have been judged already.
std::map<ForeignFrees::Key, model::Amount> TakeFreesOf(const check::Scopes& scopes,
                                                       const check::Scope& scope) {
  ForeignFrees& frees = ForeignFrees::Get();
  const std::scoped_lock lock(frees.mutex);
  std::map<ForeignFrees::Key, model::Amount> taken;
  for (auto entry = frees.amounts.begin(); entry != frees.amounts.end();) {
    const check::Scope& owner = scopes.Of(std::get<0>(entry->first));
    if (&owner == &scope) taken.insert(*entry);
    entry =
        &owner != &scope && scopes.IsOpen(owner) ? std::next(entry) : frees.amounts.erase(entry);
  }
  return taken;
}

}  // namespace

void WatchForCleanups() {
  ForeignFrees::Get();
  runtime::ObserveFrees(NoteFree);
}

std::vector<model::Finding> FindUnclosed(check::Inspector& inspector, check::Scope& scope) {
  runtime::MappedVector<runtime::Block> survivors;
  inspector.scopes.CollectSurvivors({&scope}, survivors);
  const Visit visit;
  if (std::any_of(survivors.begin(), survivors.end(), CanBeClosed)) CollectAndClean(visit.env());
  const auto freed = TakeFreesOf(inspector.scopes, scope);
  if (freed.empty()) return {};

  std::vector<runtime::Address> cleaners = EnvsOfCleanupThreads(visit.env());
  cleaners.push_back(kCheckingThread);
  std::vector<model::Finding> findings;
  for (const auto& [key, amount] : freed) {
    const auto [context, stack, env] = key;
    if (std::find(cleaners.begin(), cleaners.end(), env) == cleaners.end() ||
        inspector.IsSuppressed(model::Kind::kUnclosed, stack)) {
      continue;
    }
    model::Finding& finding =
        findings.emplace_back(inspector.FindingFrom(model::Kind::kUnclosed, {stack, context}));
    finding.total = amount;
    finding.notes.emplace_back(
        "Its Java owner was dropped unclosed, so it stayed until a Cleaner or a finalizer ran.");
  }
  return findings;
}

}  // namespace leakgate::jvm
