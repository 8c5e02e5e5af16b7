#pragma once

#include <vector>

#include "check/inspect/inspector.hpp"
#include "runtime/record.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

struct ScopeFindings {
  Scope* scope;
  std::vector<model::Finding> findings;
};

// Turns the `lost` blocks of a scan into findings: applies suppressions, counts each indirect leak
// under its direct leak, and groups by stack. Marks the blocks kSettled, so that none is reported
// again. Returns one entry for each scope that has findings, oldest scope first.
std::vector<ScopeFindings> ReportLost(Inspector& inspector,
                                      const runtime::MappedVector<runtime::Block>& lost,
                                      const runtime::ScanResult& scan);

}  // namespace leakgate::check
