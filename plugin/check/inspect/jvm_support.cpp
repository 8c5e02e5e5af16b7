#include "check/inspect/jvm_support.hpp"

#include "check/inspect/rescan.hpp"
#include "model/values/input_error.hpp"

namespace leakgate::check {

void JvmSupport::BeginRun(Inspector& inspector, int /*rounds*/) {
  for (const model::Kind kind : {model::Kind::kJava, model::Kind::kUnclosed}) {
    if (!inspector.options.named_kinds.Has(kind)) continue;
    throw model::InputError("option fail_on names " + std::string(model::KindName(kind)) +
                            ", but leakgate was built without a JDK or without LEAKGATE_WITH_JVM.");
  }
}

std::vector<ScopeFindings> JvmSupport::FindLost(Inspector& inspector, const Window* /*window*/,
                                                runtime::ScanRequest& request) {
  runtime::ScanResult scan;
  ScanUntilSure(inspector, request, scan);
  return ReportLost(inspector, request.suspects, scan);
}

}  // namespace leakgate::check
