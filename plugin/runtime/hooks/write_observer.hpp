#pragma once

#include <atomic>
#include <cstddef>

namespace leakgate::runtime {

// If set, it is called first for each `write`. If it returns true, the bytes count as written.
// `leakgate test` takes GoogleTest's events this way: see check/prebuilt/event_stream.cpp.
inline std::atomic<bool (*)(int descriptor, const char* bytes, std::size_t size)> write_observer{};

}  // namespace leakgate::runtime
