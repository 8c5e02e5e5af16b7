#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/attach/target.hpp"

namespace leakgate::cli {

// These need the right to use ptrace, and throw std::system_error.
std::string ReadMemory(const Target& target, std::uint64_t address, std::size_t size);
void WriteMemory(const Target& target, std::uint64_t address, std::string_view bytes);

// The address of a function that a loaded library exports, or 0. It comes from memory, because the
// file of a long-running process has often been upgraded since.
std::uint64_t FindExport(const Target& target, const Mapping& first_page, std::string_view name);

}  // namespace leakgate::cli
