#include "cli/output.hpp"

#include <cerrno>
#include <iostream>
#include <system_error>

#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "formats/io/atomic_file.hpp"
#include "formats/io/printable.hpp"

namespace leakgate::cli {
namespace {

void PrintDiagnostic(const std::string& level, std::string_view message) {
  const Progress::Pause pause;
  std::cerr << "leakgate: " + level + " " + formats::PrintableLines(message) + "\n";
}

}  // namespace

void DeclareOutput(Parameters& parameters, std::string* path) {
  *path = kStandardOutput;
  parameters.Option("-o,--output", "FILE", path, "Write to FILE instead of standard output");
}

void WriteOutput(const std::string& path, const std::function<void(std::ostream&)>& write) {
  if (path != kStandardOutput) {
    const Progress progress("Writing " + path);
    formats::ReplaceFile(path, write);
    return;
  }
  const Progress::Pause pause;
  // Stop at the first failure, while errno still holds its cause.
  std::ostream out(std::cout.rdbuf());
  out.exceptions(std::ios::badbit);
  try {
    write(out);
  } catch (const std::ios::failure&) {
    std::cout.setstate(std::ios::badbit);
  }
  FlushStandardOutput();
}

void WriteOutput(const std::string& path, std::string_view content) {
  WriteOutput(path, [content](std::ostream& out) { out << content; });
}

void FlushStandardOutput() {
  if (std::cout.flush()) return;
  throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                          "cannot write to standard output");
}

bool IsTerminal(const std::string& path) {
  return path == kStandardOutput && isatty(STDOUT_FILENO) != 0;
}

formats::Palette PaletteFor(const std::string& path) {
  return formats::Palette(path == kStandardOutput && ShowsColour(STDOUT_FILENO));
}

void PrintError(std::string_view message) {
  PrintDiagnostic(formats::Palette(ShowsColour(STDERR_FILENO)).Red("error:"), message);
}

void PrintNote(std::string_view message) { PrintDiagnostic("note:", message); }

void PrintWarning(std::string_view message) {
  PrintDiagnostic(formats::Palette(ShowsColour(STDERR_FILENO)).Yellow("warning:"), message);
}

}  // namespace leakgate::cli
