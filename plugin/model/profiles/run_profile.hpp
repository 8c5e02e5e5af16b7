#pragma once

#include "model/profiles/profile.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::model {

// A profile with one group for each cause, and only the user's frames. The summary must have been
// merged with `keep_stacks`.
Profile ProfileOfRun(Summary summary);

}  // namespace leakgate::model
