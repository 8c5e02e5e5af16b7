#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "cli/parameters.hpp"
#include "formats/io/palette.hpp"

namespace leakgate::cli {

constexpr const char* kStandardOutput = "-";

// Adds `-o FILE`, and sets `path` to standard output until it is given.
void DeclareOutput(Parameters& parameters, std::string* path);

// Writes to standard output, or replaces the file. A failed write throws, and keeps the old file.
void WriteOutput(const std::string& path, const std::function<void(std::ostream&)>& write);
void WriteOutput(const std::string& path, std::string_view content);

// Throws if anything written to std::cout was lost.
void FlushStandardOutput();

bool IsTerminal(const std::string& path);

// Coloured only if `path` is a terminal that shows colour and NO_COLOR is not set.
formats::Palette PaletteFor(const std::string& path);

// "leakgate: error: MESSAGE" on standard error, with control characters spelled out.
void PrintError(std::string_view message);
void PrintWarning(std::string_view message);
void PrintNote(std::string_view message);

}  // namespace leakgate::cli
