#include "formats/views/writers.hpp"

#include <array>
#include <stdexcept>
#include <string_view>

#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

struct Writer {
  std::string_view format;
  std::string_view extension;
  void (*write)(const View&, std::ostream&);
};

constexpr std::array<Writer, 11> kWriters = {{
    {"text", ".txt", WriteText},
    {"json", ".json", WriteJson},
    {"markdown", ".md", WriteMarkdown},
    {"html", ".html", WriteHtml},
    {"junit", ".xml", WriteJunit},
    {"sarif", ".sarif", WriteSarif},
    {"github", "", WriteGithub},
    {"gitlab", "", WriteGitlab},
    {"pprof", ".pb.gz", WritePprof},
    {"folded", ".folded", WriteFolded},
    {"dot", ".dot", WriteDot},
}};

}  // namespace

std::vector<std::string> ViewFormats() {
  std::vector<std::string> formats;
  formats.reserve(kWriters.size());
  for (const Writer& writer : kWriters) formats.emplace_back(writer.format);
  return formats;
}

std::string FormatForFile(const std::string& path) {
  for (const Writer& writer : kWriters) {
    if (!writer.extension.empty() && model::EndsWith(path, writer.extension)) {
      return std::string(writer.format);
    }
  }
  return "text";
}

void WriteView(const std::string& format, const View& view, std::ostream& out) {
  for (const Writer& writer : kWriters) {
    if (writer.format != format) continue;
    writer.write(view, out);
    return;
  }
  throw std::invalid_argument("unknown format " + format);
}

}  // namespace leakgate::formats
