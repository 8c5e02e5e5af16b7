// One scan can be wrong or incomplete, because other threads are at work. These functions repeat it
// until its answer can be trusted.
#pragma once

#include "check/inspect/inspector.hpp"
#include "runtime/base/clock.hpp"
#include "runtime/scan/scan.hpp"

namespace leakgate::check {

// Scans, and repeats the scan if a thread did not stop or if the scan met memory that looks like a
// container's spare capacity and had to be judged first (see storage_claims.hpp). Throws
// Inconclusive.
void ScanAndSettleClaims(Inspector& inspector, runtime::ScanRequest& request,
                         runtime::ScanResult& result);

// Like ScanAndSettleClaims, and then removes from `request` the suspects that were reached.
void ScanAndNarrow(Inspector& inspector, runtime::ScanRequest& request,
                   runtime::ScanResult& result);

// Scans until the answer can be trusted. Afterwards `request.suspects` holds only the lost blocks,
// sorted by address, and `result` is that of the last scan. Throws Inconclusive.
void FindLost(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& result);

// Throws Inconclusive if the runtime has had a fault, which leaves its records incomplete.
void RequireWholeRecords();

}  // namespace leakgate::check
