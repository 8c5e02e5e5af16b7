// The implementation of check::JvmSupport for HotSpot.
#include <fmt/format.h>

#include <map>
#include <optional>
#include <utility>

#include "check/inspect/inconclusive.hpp"
#include "check/inspect/jvm_support.hpp"
#include "check/kinds/repeated_growth.hpp"
#include "check/session/reporter.hpp"
#include "formats/io/printable.hpp"
#include "jvm/agent/discovery.hpp"
#include "jvm/heap/java_holders.hpp"
#include "jvm/jni/jni_hooks.hpp"
#include "jvm/kinds/java_growth.hpp"
#include "jvm/kinds/staged_search.hpp"
#include "jvm/kinds/unclosed_memory.hpp"
#include "jvm/origins/java_frames.hpp"
#include "jvm/origins/origins.hpp"
#include "jvm/vm/java_names.hpp"
#include "jvm/vm/java_vm.hpp"
#include "model/values/input_error.hpp"

namespace leakgate::jvm {
namespace {

using check::Inspector;
using check::RepeatedGrowth;
using check::Scope;
using model::Kind;
using model::ScopeKind;

bool IsJvmLoaded() { return runtime::settings.beside_jvm.load(); }

bool WantsJavaGrowth(const Inspector& inspector, const Scope& scope) {
  return scope.result.kind == ScopeKind::kTest && inspector.options.limits.fail_on.Has(Kind::kJava);
}

void MentionPendingException(JNIEnv* env, const Scope& test) {
  if (this_java_thread.open_critical_sections != 0) return;
  jthrowable pending = java_vm.jni->ExceptionOccurred(env);
  if (pending == nullptr) return;
  const std::string type = NameOfClass(java_vm.jni->GetObjectClass(Visit().env(), pending));
  check::PrintLine(formats::Printable(
      fmt::format("leakgate: the test {} ended with a pending Java exception ({}), which stays "
                  "pending. Call ExceptionClear before the next JNI call.",
                  test.result.name, type)));
  java_vm.jni->DeleteLocalRef(env, pending);
}

class HotSpotSupport : public check::JvmSupport {
 public:
  void BeginRun(Inspector& inspector, int rounds) override {
    if (inspector.options.limits.fail_on.Has(Kind::kUnclosed)) WatchForCleanups();
    rounds_ = RepeatedGrowth::RoundsJudged(rounds);
    if (rounds_ < RepeatedGrowth::kFewestRounds && inspector.options.named_kinds.Has(Kind::kJava)) {
      throw model::InputError(
          "option fail_on names java, which takes three rounds or more to judge. Run with "
          "--gtest_repeat=3.");
    }
  }

  void ScopeOpened(Inspector& inspector, Scope& scope) override {
    if (!CatchUp()) return;
    if (WantsJavaGrowth(inspector, scope) && HasRounds(scope)) growth_.TestOpened(scope);
  }

  void ScopeEnded(Scope& scope) override {
    JNIEnv* env = CurrentEnv();
    if (env == nullptr || scope.result.kind != ScopeKind::kTest || !IsInNativeState(env)) return;
    GiveBackCriticalSections(env);
    MentionPendingException(env, scope);
  }

  std::vector<model::Finding> FindOwnKinds(Inspector& inspector, Scope& scope) override {
    if (scope.result.kind == ScopeKind::kEnvironment && java_vm.vm == nullptr &&
        scope.result.round + 1 == rounds_ && inspector.options.named_kinds.Has(Kind::kJava)) {
      throw check::Inconclusive("option fail_on names java, but this program has created no JVM.");
    }
    std::vector<model::Finding> kept;
    if (inspector.options.limits.fail_on.Has(Kind::kUnclosed) && java_vm.alive.load()) {
      kept = FindUnclosed(inspector, scope);
    }
    if (!WantsJavaGrowth(inspector, scope) || !HasRounds(scope)) return kept;
    for (model::Finding& finding : growth_.TestClosed(scope, RoundsOf(scope))) {
      if (inspector.suppressions.Match(finding.frames, Kind::kJava) == model::Suppressed::kNo) {
        kept.push_back(std::move(finding));
      }
    }
    return kept;
  }

  std::vector<check::ScopeFindings> FindLost(Inspector& inspector, const check::Window* window,
                                             runtime::ScanRequest& request) override {
    if (!CatchUp()) return JvmSupport::FindLost(inspector, window, request);
    return SearchInStages(inspector, window, request);
  }

  void AddRoots(runtime::ScanRequest& request) override {
    handle_holders_.reset();
    if (CatchUp()) AddJavaRoots(request);
  }

  std::string DescribeGivenRoot(runtime::Address value) override {
    if (!java_vm.alive.load()) return "a Java object, when the JVM ended";
    if (!handle_holders_) {
      handle_holders_ = JavaHolders(Visit().env(), /*strong_paths_first=*/true).DescribeHandles();
    }
    const auto holder = handle_holders_->find(value);
    return holder == handle_holders_->end() ? "a Java object" : holder->second;
  }

  model::Frame NameFrame(std::uint32_t id) override { return NameJavaFrame(id); }

 private:
  [[nodiscard]] int RoundsOf(const Scope& scope) const { return scope.rounds.value_or(rounds_); }
  [[nodiscard]] bool HasRounds(const Scope& scope) const {
    return RoundsOf(scope) >= RepeatedGrowth::kFewestRounds && scope.result.round < RoundsOf(scope);
  }

  // Hooks the JVM if that is still to be done. False in a process without a JVM.
  bool CatchUp() {
    if (!IsJvmLoaded()) return false;
    if (!std::exchange(has_disowned_, true)) DisownEarlyJvmBlocks();
    if (const std::string refusal = FindJvm(); !refusal.empty()) throw check::Inconclusive(refusal);
    return true;
  }

  int rounds_ = 1;
  bool has_disowned_ = false;
  JavaGrowth growth_;
  std::optional<std::map<runtime::Address, std::string>> handle_holders_;
};

}  // namespace
}  // namespace leakgate::jvm

leakgate::check::JvmSupport& leakgate::check::TheJvmSupport() {
  static auto* support = new jvm::HotSpotSupport;
  return *support;
}
