#pragma once

#include <map>
#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/record.hpp"

namespace leakgate::check {

// The kind `fd`: descriptors that a scope opened and has not closed. Both functions throw
// Inconclusive.
class OpenDescriptors {
 public:
  // Attributes to `scope` every descriptor that has been opened since the previous call.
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
