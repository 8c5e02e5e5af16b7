#pragma once

#include <map>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/handles/descriptors.hpp"

namespace leakgate::check {

// The kind `fd`. Both functions throw Inconclusive.
class OpenDescriptors {
 public:
  // Every descriptor that has appeared since the last look is this scope's.
  void GiveNewTo(const Scope& scope);
  std::vector<model::Finding> LeftBy(Inspector& inspector, const Scope& scope);

 private:
  struct Known {
    runtime::FileIdentity file;
    const Scope* scope;
  };

  std::map<int, Known> known_;
};

}  // namespace leakgate::check
