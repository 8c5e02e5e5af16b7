#pragma once

namespace leakgate::runtime {

// Redirects the leak annotations of Abseil and gperftools, such as absl::IgnoreLeak, to ours. It
// covers the libraries that are loaded now.
void HonourOtherAnnotations();

}  // namespace leakgate::runtime
