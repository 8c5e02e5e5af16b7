#pragma once

namespace leakgate::runtime {

// Leads the annotations of Abseil and of gperftools to ours, in the libraries that are loaded now.
void HonourOtherAnnotations();

}  // namespace leakgate::runtime
