#pragma once

// Renaming a function changes the fingerprint of its leak. Such a leak is recognised by an entry
// that nothing reaches any more, whose caps are for the same tests and of the same sizes.

#include <map>
#include <string>

#include "model/verdicts/baseline.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::model {

// The old fingerprint of each renamed cause, by its new one.
std::map<std::string, std::string> FindRenames(const Baseline& baseline, const Summary& summary);

}  // namespace leakgate::model
