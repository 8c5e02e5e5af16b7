#include "check/inspect/jvm_support.hpp"

#include "check/inspect/rescan.hpp"
#include "model/values/input_error.hpp"

namespace leakgate::check {

void JvmSupport::BeginRun(Inspector& inspector, int /*rounds*/) {
  if (inspector.options.named_kinds.Has(model::Kind::kJava)) {
    throw model::InputError(
        "option fail_on names java, but leakgate was built without a JDK or without "
        "LEAKGATE_WITH_JVM.");
  }
}

std::vector<ScopeFindings> JvmSupport::FindLost(Inspector& inspector, const Window* /*window*/,
                                                runtime::ScanRequest& request) {
  runtime::ScanResult scan;
  check::FindLost(inspector, request, scan);
  return ReportLost(inspector, request.suspects, scan);
}

}  // namespace leakgate::check
