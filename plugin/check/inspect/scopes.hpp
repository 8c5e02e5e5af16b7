#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "model/values/scope_result.hpp"
#include "runtime/blocks/block.hpp"
#include "runtime/blocks/epochs.hpp"

namespace leakgate::check {

// One execution of a test, a suite or a round. It is kept to the end, because a block can be lost
// long after its scope has closed.
struct Scope {
  model::ScopeResult result;  // Its findings are handed on when it closes.
  runtime::ThreadId thread = 0;
  std::optional<int> rounds;          // If it is repeated by itself, and not with the whole run.
  std::uint64_t tolerated_bytes = 0;  // Of its threshold, what was used when it closed.
  bool failed_for_leaks = false;
  runtime::ContextId first_context = runtime::kNoContext;
  std::vector<runtime::Address> regions;  // Where it has put blocks. Emptied when it closes.
};

// A stretch of the innermost scope, from some moment to now.
struct Window {
  Scope* scope = nullptr;
  runtime::Epoch first_epoch = runtime::kFirstEpoch;
  std::size_t first_region = 0;
};

// Which scope was open when. Everything before the first one belongs to the start-up scope.
class Scopes {
 public:
  Scopes();

  Scope& Open(model::ScopeKind kind, std::string name, int round, const model::Limits& limits);
  // From now on, new blocks belong to the scope around it.
  Scope& CloseInnermost();
  Scope& Innermost() { return *open_.back(); }
  [[nodiscard]] const Scope& Innermost() const { return *open_.back(); }
  [[nodiscard]] bool AnyIsOpen() const { return open_.size() > 1; }

  Window OpenWindow();

  // The blocks of the window that are still outstanding and await a verdict.
  void CollectSurvivors(const Window& window, runtime::MappedVector<runtime::Block>& survivors);

  [[nodiscard]] Scope& Of(runtime::ContextId context) const;
  [[nodiscard]] bool Holds(const Window& window, runtime::ContextId context) const;

 private:
  void BeginEpochOf(Scope& scope);

  std::deque<Scope> all_;
  std::vector<Scope*> open_;
  std::vector<Scope*> by_epoch_;
  runtime::MappedVector<runtime::Address> touched_;
};

}  // namespace leakgate::check
