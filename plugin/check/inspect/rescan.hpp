// One scan can be wrong or incomplete. It then gives its reason for doubt, and is repeated.
#pragma once

#include <functional>

#include "check/inspect/inspector.hpp"
#include "runtime/scan.hpp"

namespace leakgate::check {

// Gives the request new roots from outside the scan, which threads can move meanwhile. True if
// there would be more of them once a watched value has proved reachable.
using RenewRoots = std::function<bool()>;

// Scans until no doubt stronger than `tolerated` is left. `result` is then that of the last scan.
// Unless the request keeps links, `request.suspects` holds only the blocks that no scan has
// reached, sorted by address. Throws Inconclusive.
void ScanUntilSure(Inspector& inspector, runtime::ScanRequest& request, runtime::ScanResult& result,
                   runtime::Doubt tolerated = runtime::Doubt::kNone,
                   const RenewRoots& renew_roots = {});

// Throws Inconclusive if the runtime has had a fault, which leaves its records incomplete.
void RequireWholeRecords();

}  // namespace leakgate::check
