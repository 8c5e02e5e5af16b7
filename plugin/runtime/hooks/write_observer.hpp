#pragma once

#include <atomic>
#include <cstddef>

namespace leakgate::runtime {

// If set, it is called first for each `write`. If it returns true, the bytes count as written.
inline std::atomic<bool (*)(int descriptor, const char* bytes, std::size_t size)> write_observer{};

}  // namespace leakgate::runtime
