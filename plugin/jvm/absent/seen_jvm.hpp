#pragma once

#include <atomic>

namespace leakgate::jvm {

// Whether a JVM has allocated in this process.
inline std::atomic<bool> has_seen_jvm{false};

}  // namespace leakgate::jvm
