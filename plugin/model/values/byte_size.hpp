#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/values/finding.hpp"

namespace leakgate::model {

// Takes `4096`, `4K`, `4KiB`, `4KB` and `1.5MiB`. Every unit is a power of 1,024.
std::optional<std::uint64_t> ParseByteSize(std::string_view text);

// "7,232"
std::string FormatCount(std::uint64_t count);

// "1 block", "7,232 bytes"
std::string FormatCount(std::uint64_t count, std::string_view noun);

// "7,232 bytes in 9 blocks", "2 descriptors"
std::string FormatAmount(Kind kind, const Amount& amount);

}  // namespace leakgate::model
