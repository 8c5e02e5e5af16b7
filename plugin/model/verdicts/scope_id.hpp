#pragma once

// How scopes are named in baselines and summaries.

#include <string>
#include <vector>

#include "model/values/report.hpp"
#include "model/values/scope_result.hpp"

namespace leakgate::model {

// `Suite.Test`, `Suite (suite)`, `my_test (environment)` or `Suite.Test (lost later)`.
std::string ScopeLabel(ScopeKind kind, const std::string& name, bool lost_later = false);
std::string ScopeLabel(const ScopeResult& scope);

struct ScopeId {
  std::string label;
  // The label and the test program's file name, such as `Suite.Test@my_test`. It is the label alone
  // where that is unique: for a Java test, and for a scope that is named after its program.
  std::string key;
};

ScopeId IdOf(const ScopeResult& scope, const ProcessInfo& process);

// Convert between a scope's label or key, and that of its blocks that were lost later.
std::string WithLostLater(std::string name);
std::string WithoutLostLater(const std::string& name);

// The labels that a key may stand for, without "(lost later)". A label can have an `@` of its own.
std::vector<std::string> LabelsOfKey(const std::string& key);

// The keys in `by_key` that name the scope `label`, or its blocks lost later, in any program.
template <typename Map>
std::vector<std::string> KeysWithLabel(const Map& by_key, const std::string& label) {
  const std::string prefix = WithoutLostLater(label) + "@";
  std::vector<std::string> keys;
  for (auto item = by_key.lower_bound(prefix);
       item != by_key.end() && item->first.compare(0, prefix.size(), prefix) == 0; ++item) {
    keys.push_back(item->first);
  }
  return keys;
}

}  // namespace leakgate::model
