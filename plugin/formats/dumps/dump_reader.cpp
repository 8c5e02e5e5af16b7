#include "formats/dumps/dump_reader.hpp"

#include <array>
#include <optional>
#include <utility>

#include "formats/dumps/readers.hpp"
#include "formats/dumps/sampling.hpp"
#include "formats/dumps/symbol_section.hpp"
#include "model/values/input_error.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view first_letters;  // Of the lines that can open it.
  bool (*opens)(std::string_view line);
  model::Dump (*read)(LineReader& lines, const ReadOptions& options);
};

constexpr std::array<Format, 8> kFormats = {{
    {"AC", OpensAixReport, ReadAixReport},
    {"AHz", OpensAndroidDump, ReadAndroidDump},
    {"h", OpensGperftoolsProfile, ReadGperftoolsProfile},
    {"h", OpensJemallocProfile, ReadJemallocProfile},
    {"n", OpensClassHistogram, ReadClassHistogram},
    {"T", OpensNativeMemoryTracking, ReadNativeMemoryTracking},
    {"P", OpensPsCapture, ReadPsCapture},
    {"PU", OpensSvmonCapture, ReadSvmonCapture},
}};

// Files that people pass by mistake, by their first bytes.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kMistakes = {{
    {"\177ELF", "an ELF file, not a heap dump; give a program's folder with --symbols"},
    {"PK\3\4", "a zip archive; unpack it first"},
    {"\3757zXZ", "compressed with xz; only gzip is read, so unpack it first"},
    {"BZh", "compressed with bzip2; only gzip is read, so unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; only gzip is read, so unpack it first"},
    {"\0\0\0\0"sv, "binary data, not a heap dump"},
}};

// Leaves `lines` at the opening words, wherever in the line they are.
const Format* FormatOpenedBy(LineReader& lines) {
  constexpr std::size_t kLongestPrefix = 200;
  static const std::array<bool, 256> kIsFirstLetter = [] {
    std::array<bool, 256> table{};
    for (const Format& format : kFormats) {
      for (const char letter : format.first_letters) table[letter] = true;
    }
    return table;
  }();

  const std::string_view line = lines.text();
  for (std::size_t at = 0; at < line.size() && at <= kLongestPrefix; ++at) {
    if (!kIsFirstLetter[static_cast<unsigned char>(line[at])]) continue;
    for (const Format& format : kFormats) {
      if (!format.opens(line.substr(at))) continue;
      lines.AdoptPrefix(at);
      return &format;
    }
    // A damaged gperftools header can end as jemalloc's does.
    if (model::StartsWith(line.substr(at), "heap profile:")) break;
  }
  return nullptr;
}

// For a file in which no dump was found: the reason, if this line shows one.
std::string_view Diagnose(std::string_view line) {
  if (model::StartsWith(line, "Native heap dump not available")) {
    return "the process ran without malloc debug, so Android wrote no dump; set "
           "libc.debug.malloc.options to backtrace and restart it";
  }
  if (model::StartsWith(line, "Native memory tracking is not enabled")) {
    return "the JVM tracked no memory; restart it with -XX:NativeMemoryTracking=summary";
  }
  if (model::StartsWith(line, "Detail tracking is not enabled")) {
    return "the JVM tracked no call sites; ask for `summary`, or restart it with "
           "-XX:NativeMemoryTracking=detail";
  }
  if (model::StartsWith(line, "heap profile:") || model::StartsWith(line, "heap_v2")) {
    return "the profile's header line is damaged or cut short";
  }
  Scanner record(line);
  Counts counts;
  record.Take("t*:");
  if (ReadCounts(record, counts)) {
    return "a profile's record without the header line that says how it was sampled "
           "('heap profile: ...' or 'heap_v2/...')";
  }
  return {};
}

[[noreturn]] void RefuseUnknown(const TextStream& input, bool has_text) {
  for (const auto& [magic, cause] : kMistakes) {
    if (model::StartsWith(input.head(), magic))
      throw model::InputError(input.name(), 1, std::string(cause));
  }
  if (input.was_cut())
    throw model::InputError(input.name(), 1, "the gzip data ends before any record");
  if (!has_text) throw model::InputError(input.name(), 1, "the file is empty");
  throw model::InputError(
      input.name(), 1,
      "unknown format: expected a leakgate report, a heap dump in text from AIX, Android, "
      "gperftools or jemalloc, a JVM's heap dump, class histogram or Native Memory Tracking, or a "
      "capture of AIX's `ps vg` or `svmon -P`");
}

void WarnOfIdleOptions(const std::string& name, const ReadOptions& options,
                       model::Profile& profile) {
  if (options.skip_first > 0 && profile.format != "aix") {
    profile.warnings.push_back(name +
                               ": --skip-first has no effect: only AIX numbers its allocations");
  }
  if (options.zygote != Zygote::kInclude && profile.format != "android") {
    profile.warnings.push_back(name + ": --zygote has no effect: this is no Android dump");
  }
}

}  // namespace

model::Dump ReadDump(TextStream& input, const ReadOptions& options) {
  if (IsHprof(input.head())) {
    model::Dump dump = ReadHprof(input);
    WarnOfIdleOptions(input.name(), options, dump.profile);
    return dump;
  }
  LineReader lines(input);
  bool has_text = false;
  std::optional<std::pair<std::size_t, std::string_view>> diagnosis;
  std::vector<std::string> warnings;
  SymbolSection symbols;
  while (lines.Next()) {
    has_text = true;
    if (symbols.Take(lines.text())) continue;
    if (const Format* format = FormatOpenedBy(lines)) {
      lines.PutBack();
      model::Dump dump = format->read(lines, options);
      symbols.NameLocationsOf(dump);
      if (input.was_cut()) warnings.push_back(input.name() + ": the gzip data is cut short");
      dump.profile.warnings.insert(dump.profile.warnings.begin(), warnings.begin(), warnings.end());
      WarnOfIdleOptions(input.name(), options, dump.profile);
      return dump;
    }
    if (model::StartsWith(lines.text(), "%warn") && warnings.empty() &&
        model::Contains(lines.text(), "does not have any data")) {
      warnings.push_back(input.name() + ": sampling was off; set TCMALLOC_SAMPLE_PARAMETER=524288");
    }
    const std::string_view cause = diagnosis ? std::string_view() : Diagnose(lines.text());
    if (!cause.empty()) diagnosis.emplace(lines.number(), cause);
  }
  if (diagnosis) lines.FailAt(diagnosis->first, std::string(diagnosis->second));
  RefuseUnknown(input, has_text);
}

}  // namespace leakgate::formats
