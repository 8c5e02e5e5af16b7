#pragma once

#include "model/profiles/profile.hpp"
#include "model/verdicts/summary.hpp"

namespace leakgate::model {

// One group for each cause, with only the user's frames. The summary must have kept its stacks.
Profile ProfileOfRun(Summary summary);

}  // namespace leakgate::model
