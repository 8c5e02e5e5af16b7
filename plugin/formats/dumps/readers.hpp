#pragma once

#include <string_view>

#include "formats/dumps/dump_reader.hpp"
#include "formats/dumps/line_reader.hpp"
#include "model/profiles/dump.hpp"

// For each format: whether a line opens it, and a reader whose first Next gives that line.
namespace leakgate::formats {

bool OpensAixReport(std::string_view line);
model::Dump ReadAixReport(LineReader& lines, const ReadOptions& options);

bool OpensAndroidDump(std::string_view line);
model::Dump ReadAndroidDump(LineReader& lines, const ReadOptions& options);

bool OpensClassHistogram(std::string_view line);
model::Dump ReadClassHistogram(LineReader& lines, const ReadOptions& options);

bool OpensGperftoolsProfile(std::string_view line);
model::Dump ReadGperftoolsProfile(LineReader& lines, const ReadOptions& options);

bool OpensJemallocProfile(std::string_view line);
model::Dump ReadJemallocProfile(LineReader& lines, const ReadOptions& options);

bool OpensNativeMemoryTracking(std::string_view line);
model::Dump ReadNativeMemoryTracking(LineReader& lines, const ReadOptions& options);

bool OpensPsCapture(std::string_view line);
model::Dump ReadPsCapture(LineReader& lines, const ReadOptions& options);

bool OpensSvmonCapture(std::string_view line);
model::Dump ReadSvmonCapture(LineReader& lines, const ReadOptions& options);

// These have no header, so they are known by the start of the file.
bool AreCollapsedStacks(std::string_view first_text);
model::Dump ReadCollapsedStacks(LineReader& lines, const ReadOptions& options);

// The one binary format.
bool IsHprof(std::string_view first_bytes);
model::Dump ReadHprof(TextStream& input);

}  // namespace leakgate::formats
