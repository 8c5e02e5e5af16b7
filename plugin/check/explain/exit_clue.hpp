#pragma once

#include "model/values/finding.hpp"

namespace leakgate::check {

// `release` freed the block's last holder. If a static object's destructor ran it, this names that.
void ExplainDropAtExit(const model::Stack& release, model::Explanation& explanation);

}  // namespace leakgate::check
