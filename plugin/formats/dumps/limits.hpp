#pragma once

#include <cstddef>
#include <cstdint>

// Beyond these a dump is refused. docs/command.md lists them for users.
namespace leakgate::formats {

constexpr std::uint64_t kLargestDump = std::uint64_t{64} << 30U;  // Bytes, uncompressed.
constexpr std::uint64_t kLongestStrayText = std::uint64_t{256} << 20U;
constexpr std::size_t kLongestLine = std::size_t{4} << 20U;
constexpr std::size_t kDeepestStack = 4096;
constexpr std::size_t kMostStacks = 10'000'000;
constexpr std::size_t kMostStoredFrames = 250'000'000;
constexpr std::size_t kMostLocations = 10'000'000;
constexpr std::size_t kMostMappings = 2'000'000;
constexpr std::size_t kMostProcesses = 1'000'000;
constexpr std::size_t kMostJavaReferences = 2'000'000'000;  // And objects.
constexpr std::uint64_t kLargestTotal = INT64_MAX;          // Differences are signed.

}  // namespace leakgate::formats
