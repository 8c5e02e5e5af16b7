#include "formats/dumps/dump_reader.hpp"

#include <algorithm>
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

constexpr Format kCollapsed = {"", nullptr, ReadCollapsedStacks};

// Files that people pass by mistake, by a glob for their first bytes.
constexpr std::string_view kHeaptrack =
    "a heaptrack recording; turn it into collapsed stacks with `heaptrack_print FILE "
    "--flamegraph-cost-type leaked -F stacks.txt`, and give that file";
constexpr std::string_view kZstd = "\x28\xb5\x2f\xfd*";
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kMistakes = {{
    {"\177ELF*", "an ELF file, not a heap dump; give a program's folder with --symbols"},
    {"PK\3\4*", "a zip archive; unpack it first"},
    {"\3757zXZ*", "compressed with xz; only gzip is read, so unpack it first"},
    {"BZh*", "compressed with bzip2; only gzip is read, so unpack it first"},
    {kZstd, "compressed with zstd; only gzip is read, so unpack it first"},
    {"\0\0\0\0*"sv, "binary data, not a heap dump"},
    {"v ????? ?\n*", kHeaptrack},
    {"desc: *\ncmd: *\ntime_unit: *",
     "a profile from Valgrind's massif; view it with `ms_print FILE`, or record the program with "
     "`leakgate run`"},
    {"FLR\0*"sv,
     "a Java Flight Recorder (JFR) file; turn async-profiler's into collapsed stacks with `jfrconv "
     "--nativemem --leak --total FILE stacks.collapsed`, and give that file. For Java objects, "
     "give "
     "a heap dump from `jcmd PID GC.heap_dump`"},
}};

// Why the file is none of ours, or empty.
std::string_view MistakeIn(const TextStream& input) {
  for (const auto& [start, cause] : kMistakes) {
    if (!model::MatchesGlob(start, input.head())) continue;
    // heaptrack packs its recordings with zstd where it can, so only the name tells.
    return start == kZstd && model::Contains(input.name(), "heaptrack") ? kHeaptrack : cause;
  }
  return {};
}

// The format, or null, and where in the line its opening words are.
std::pair<const Format*, std::size_t> FormatOpenedBy(std::string_view line) {
  constexpr std::size_t kLongestPrefix = 200;
  static const std::array<bool, 256> kIsFirstLetter = [] {
    std::array<bool, 256> table{};
    for (const Format& format : kFormats) {
      for (const char letter : format.first_letters) table[letter] = true;
    }
    return table;
  }();

  for (std::size_t at = 0; at < line.size() && at <= kLongestPrefix; ++at) {
    if (!kIsFirstLetter[static_cast<unsigned char>(line[at])]) continue;
    for (const Format& format : kFormats) {
      if (format.opens(line.substr(at))) return {&format, at};
    }
    // A damaged gperftools header can end as jemalloc's does.
    if (model::StartsWith(line.substr(at), "heap profile:")) break;
  }
  return {nullptr, 0};
}

// A logger's prefix can have a semicolon too, so any header comes first.
bool IsCollapsed(std::string_view head) {
  const std::vector<std::string_view> lines = model::Split(head, '\n');
  return AreCollapsedStacks(head) &&
         std::none_of(lines.begin(), lines.end(),
                      [](std::string_view line) { return FormatOpenedBy(line).first != nullptr; });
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
  if (const std::string_view cause = MistakeIn(input); !cause.empty())
    throw model::InputError(input.name(), 1, std::string(cause));
  if (input.was_cut())
    throw model::InputError(input.name(), 1, "the gzip data ends before any record");
  if (!has_text) throw model::InputError(input.name(), 1, "the file is empty");
  throw model::InputError(
      input.name(), 1,
      "unknown format: expected a leakgate report, a heap dump in text from AIX, Android, "
      "gperftools or jemalloc, collapsed stacks, a JVM's heap dump, class histogram or Native "
      "Memory Tracking, or a "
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
  // Padding can precede a dump. No other mistake is worth reading to its end.
  if (!model::StartsWith(input.head(), "\0"sv) && !MistakeIn(input).empty())
    RefuseUnknown(input, true);
  LineReader lines(input);
  const bool is_collapsed = IsCollapsed(input.head());
  bool has_text = false;
  std::optional<std::pair<std::size_t, std::string_view>> diagnosis;
  std::vector<std::string> warnings;
  SymbolSection symbols;
  while (lines.Next()) {
    has_text = true;
    if (symbols.Take(lines.text())) continue;
    const auto [format, start] =
        is_collapsed ? std::pair(&kCollapsed, std::size_t{0}) : FormatOpenedBy(lines.text());
    if (format != nullptr) {
      lines.AdoptPrefix(start);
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
