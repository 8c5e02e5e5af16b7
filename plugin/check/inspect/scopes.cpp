#include "check/inspect/scopes.hpp"

#include <algorithm>
#include <utility>

#include "runtime/scan.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {
namespace {

runtime::ThreadId ThisThread() {
  if (!runtime::IsTracking()) return 0;
  const runtime::ScopedRuntime in_runtime;
  const runtime::ThreadRecord* record = runtime::ThisThreadRecord();
  return record == nullptr ? 0 : record->id;
}

}  // namespace

Scopes::Scopes() {
  Scope& startup = all_.emplace_back();
  startup.result.kind = model::ScopeKind::kStartup;
  startup.thread = ThisThread();
  open_.push_back(&startup);
  by_epoch_.assign(runtime::current_epoch.load() + 1, &startup);
}

void Scopes::BeginEpochOf(Scope& scope) {
  touched_.Clear();
  {
    const runtime::ScopedRuntime in_runtime;
    runtime::AdvanceEpoch(touched_);
  }
  std::vector<runtime::Address>& regions = by_epoch_.back()->regions;
  regions.insert(regions.end(), touched_.begin(), touched_.end());
  by_epoch_.push_back(&scope);
}

Scope& Scopes::Open(model::ScopeKind kind, std::string name, int round,
                    const model::Limits& limits) {
  Scope& scope = all_.emplace_back();
  scope.result.kind = kind;
  scope.result.name = std::move(name);
  scope.result.round = round;
  scope.result.limits = limits;
  scope.thread = ThisThread();
  scope.first_context = runtime::NextContext();
  open_.push_back(&scope);
  BeginEpochOf(scope);
  return scope;
}

Scope& Scopes::CloseInnermost() {
  Scope& scope = Innermost();
  open_.pop_back();
  BeginEpochOf(Innermost());
  return scope;
}

Window Scopes::OpenWindow() {
  BeginEpochOf(Innermost());
  return {&Innermost(), runtime::current_epoch.load(), Innermost().regions.size()};
}

void Scopes::CollectSurvivors(const Window& window,
                              runtime::MappedVector<runtime::Block>& survivors) {
  if (window.scope == by_epoch_.back()) BeginEpochOf(*window.scope);
  const std::vector<runtime::Address>& logged = window.scope->regions;
  touched_.Clear();
  for (std::size_t index = window.first_region; index < logged.size(); ++index) {
    touched_.Append(logged[index]);
  }
  // A region is logged again in each epoch that allocates in it, so remove the duplicates.
  std::sort(touched_.begin(), touched_.end());
  touched_.Erase(std::unique(touched_.begin(), touched_.end()), touched_.end());

  for (const runtime::Address region : touched_) {
    runtime::block_table.ForEachInRegion(
        region, window.scope->first_context, [&](const runtime::Block& block) {
          // The block survives, so its stack must not be recycled.
          runtime::stack_depot.Keep(block.stack);
          if (Holds(window, block.context) && runtime::CanBeFinding(block)) survivors.Append(block);
        });
  }
}

Scope& Scopes::Of(runtime::ContextId context) const {
  return *by_epoch_[runtime::GetContext(context).epoch];
}

bool Scopes::Holds(const Window& window, runtime::ContextId context) const {
  if (context == runtime::kNoContext) return false;
  const runtime::Epoch epoch = runtime::GetContext(context).epoch;
  return epoch >= window.first_epoch && by_epoch_[epoch] == window.scope;
}

}  // namespace leakgate::check
