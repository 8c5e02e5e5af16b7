#pragma once

#include "check/inspect/inspector.hpp"
#include "runtime/base/clock.hpp"
#include "runtime/scan/scan.hpp"

namespace leakgate::check {

// Scans until the threads have stood still, and the answer rests on no unsettled claim about a
// container. Throws Inconclusive.
void ScanAndSettleClaims(Inspector& inspector, runtime::ScanRequest& request,
                         runtime::ScanResult& result);

// The same, and leaves in question only what was not reached.
void ScanAndNarrow(Inspector& inspector, runtime::ScanRequest& request,
                   runtime::ScanResult& result);

// Scans until the answer can be trusted. Afterwards `request.suspects` holds only what is lost, by
// address, and `result` is the last scan's. Throws Inconclusive.
void FindLost(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& result);

// Throws Inconclusive if the runtime's records are incomplete.
void RequireWholeRecords();

}  // namespace leakgate::check
