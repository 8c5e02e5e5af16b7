#pragma once

// Renaming a function changes the fingerprint of its leak. Such a leak is recognised by an entry
// that nothing reaches any more, whose caps are for the same tests and of the same sizes.

#include <map>
#include <set>
#include <string>

#include "model/verdicts/baseline.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::model {

// The old fingerprint of each renamed cause, by its new one.
std::map<std::string, std::string> FindRenames(const Baseline& baseline, const Summary& summary);

// A guess from one scope, which leaked `amount` from a new cause and reached the fingerprints
// `reached`. Null if no entry fits.
const BaselineEntry* GuessRename(const Baseline& baseline, const ScopeId& scope, Kind kind,
                                 const Amount& amount, const std::set<std::string>& reached);

}  // namespace leakgate::model
