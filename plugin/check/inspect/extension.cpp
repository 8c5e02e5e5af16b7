#include "check/inspect/extension.hpp"

#include "check/inspect/patient_scan.hpp"
#include "model/input_error.hpp"

namespace leakgate::check {

void Extension::BeginRun(Inspector& inspector, int /*rounds*/) {
  if (inspector.options.named_kinds.Has(model::Kind::kJava)) {
    throw model::InputError("option fail_on names java, but leakgate was built without a JDK.");
  }
}

std::vector<ScopeFindings> Extension::FindLost(Inspector& inspector, const Window* /*window*/,
                                               runtime::ScanRequest& request) {
  runtime::ScanResult scan;
  check::FindLost(inspector, request, scan);
  return ReportLost(inspector, request.suspects, scan);
}

[[gnu::weak]] Extension& TheExtension() {
  static auto* extension = new Extension;
  return *extension;
}

}  // namespace leakgate::check
