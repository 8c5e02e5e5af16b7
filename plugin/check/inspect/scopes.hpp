#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "model/values/scope_result.hpp"
#include "runtime/process.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {

// One execution of a test, a suite or a round. It is kept to the end, because a block can be lost
// long after its scope has closed.
struct Scope {
  model::ScopeResult result;  // Its findings go to the Reporter when the scope closes.
  runtime::ThreadId thread = 0;
  std::optional<int> rounds;  // Set if the test repeats by itself, as JUnit's @RepeatedTest does.
  std::uint64_t tolerated_bytes = 0;  // How much of the threshold the scope has used up.
  bool failed_for_leaks = false;
  runtime::ContextId first_context = runtime::kNoContext;
  // The memory regions that it allocated in. Emptied on close.
  std::vector<runtime::Address> regions;
};

// The part of a scope from some moment until now, such as the statement of an EXPECT_NO_LEAKS.
// `{&scope}` is the whole scope.
struct Window {
  Scope* scope = nullptr;
  runtime::Epoch first_epoch = runtime::kFirstEpoch;
  std::size_t first_region = 0;
};

// Records which scope was open at each moment, so that any block can be traced to its scope. All
// that precedes the first Open belongs to the start-up scope.
class Scopes {
 public:
  Scopes();

  Scope& Open(model::ScopeKind kind, std::string name, int round, const model::Limits& limits);
  // From now on, new blocks belong to the enclosing scope.
  Scope& CloseInnermost();
  Scope& Innermost() { return *open_.back(); }
  [[nodiscard]] const Scope& Innermost() const { return *open_.back(); }
  [[nodiscard]] bool AnyIsOpen() const { return open_.size() > 1; }
  [[nodiscard]] bool IsOpen(const Scope& scope) const {
    return std::find(open_.begin(), open_.end(), &scope) != open_.end();
  }

  Window OpenWindow();

  // Appends the survivors: the blocks allocated in the window that are not yet freed, reported or
  // ignored.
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
