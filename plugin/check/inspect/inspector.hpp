#pragma once

#include "check/explain/explainer.hpp"
#include "check/inspect/options.hpp"
#include "check/inspect/scopes.hpp"
#include "check/names/stack_names.hpp"
#include "model/suppressions/suppression.hpp"
#include "model/values/finding.hpp"
#include "runtime/process.hpp"
#include "runtime/stack.hpp"

namespace leakgate::check {

model::Frame NameJavaFrame(std::uint32_t java_frame);

// The state that every kind of check shares.
struct Inspector {
  Options options;
  model::Suppressions suppressions;
  Scopes scopes;
  StackNames names{NameJavaFrame};
  Explainer explainer{names};
  std::string ctest_name;  // Of the CTest test that this process belongs to, under `leakgate test`.

  [[nodiscard]] runtime::Nanoseconds timeout() const { return options.timeout * runtime::kSecond; }

  // Starts a finding with the stack of `origin`. Adds a note if a thread other than the scope's own
  // made the allocation.
  model::Finding FindingFrom(model::Kind kind, runtime::Origin origin);

  // `thread 4711 "worker", which test Pool.Runs started at pool.cpp:12`
  std::string DescribeThread(runtime::ThreadId thread);

  bool IsSuppressed(model::Kind kind, runtime::StackId stack);
};

// `thread 4711 "worker"`
std::string NameOfThread(runtime::ThreadId thread);

}  // namespace leakgate::check
