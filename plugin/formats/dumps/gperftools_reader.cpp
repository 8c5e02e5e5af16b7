// heap profile: <live blocks>: <live bytes> [<all blocks>: <all bytes>] @ <kind>
// <live blocks>: <live bytes> [<all blocks>: <all bytes>] @ 0x<address> ...
// A snapshot of leakgate's also has these lines:
// # footprint: <bytes>
// # java: 0x<address> <line> <method><tab><file>
// # jni: <a record that counts JNI resources>

#include "formats/dumps/dump_builder.hpp"
#include "formats/dumps/readers.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

bool ReadHeaderCounts(Scanner& line, Counts& total) {
  return line.Take("heap profile:") && ReadCounts(line, total) && line.Take("@");
}

// The mean bytes between samples, or 0 if the profile is exact.
std::uint64_t SamplingInterval(std::string_view kind, const LineReader& lines) {
  for (const std::string_view exact :
       {"heapprofile", "heap", "growth", "growthz", "fragmentation", "fragmentationz"}) {
    if (kind == exact) return 0;
  }
  Scanner text(kind);
  const bool is_halved = text.Take("heap/");
  std::uint64_t interval = 0;
  if (!(is_halved || text.Take("heap_v2/") || text.Take("heapz_v2/")) || !text.Decimal(interval) ||
      !text.AtEnd()) {
    lines.Fail("unknown kind of profile " + Quoted(kind) +
               "; expected heapprofile, heap_v2/N, heap/N or growth");
  }
  return is_halved ? interval / 2 : interval;
}

// A log's `12:34:56 done` also starts with a number and a colon.
bool ResemblesRecord(const LineReader& lines, const Scanner& stopped) {
  const std::string_view text = lines.text();
  if (model::Contains(text, "] @ 0x")) return true;
  const std::size_t colon = text.find_first_not_of("-0123456789");
  if (colon == 0) return false;
  if (colon == std::string_view::npos || text.substr(colon) == ":") return lines.is_unfinished();
  return text.substr(colon, 2) == ": " &&
         (stopped.RanOut() || model::Contains(text, "@") || model::Contains(text, " 0x"));
}

bool TakeJavaFrame(Scanner line, model::Dump& dump) {
  std::uint64_t address = 0;
  std::uint64_t number = 0;
  if (!line.Take("# java:") || !line.HexWord(address) || !line.Decimal(number)) return false;
  const std::string_view names = model::Trim(line.rest());
  const std::size_t tab = names.find('\t');
  model::Frame& frame = dump.java_frames[address];
  frame.language = model::Language::kJava;
  frame.function = names.substr(0, tab);
  if (tab != std::string_view::npos) frame.file = names.substr(tab + 1);
  frame.line = static_cast<std::uint32_t>(number);
  return true;
}

bool TakeJniRecord(Scanner line, DumpBuilder& builder) {
  constexpr std::uint32_t kVariant = 1;
  Counts counts;
  if (!line.Take("# jni:") || !ReadCounts(line, counts) || !line.Take("@")) return false;
  if (model::Group* group = builder.Add(builder.ReadStack(line), counts, kVariant)) {
    group->kind = model::Kind::kJni;
  }
  return true;
}

void TakeNonRecord(LineReader& lines, const Scanner& stopped, DumpBuilder& builder) {
  Scanner comment(lines.text());
  if (TakeJavaFrame(comment, builder.dump()) || TakeJniRecord(comment, builder)) return;
  std::uint64_t footprint = 0;
  if (comment.Take("# footprint:") && comment.Decimal(footprint)) {
    builder.dump().profile.footprint = footprint;
  } else if (OpensGperftoolsProfile(lines.text()) || OpensJemallocProfile(lines.text())) {
    builder.RejectSecondDump();
  } else if (builder.reached_maps() || !ResemblesRecord(lines, stopped)) {
    builder.TakeOtherLine();
  } else if (model::StartsWith(stopped.rest(), "-")) {
    lines.Fail("a negative count; write the profile again without HEAP_PROFILE_MMAP");
  } else {
    builder.Reject(stopped,
                   "'BLOCKS: BYTES [BLOCKS: BYTES] @' in decimal numbers of up to 64 bits");
  }
}

}  // namespace

bool OpensGperftoolsProfile(std::string_view line) {
  Scanner header(line);
  Counts total;
  return ReadHeaderCounts(header, total);
}

model::Dump ReadGperftoolsProfile(LineReader& lines, const ReadOptions& options) {
  DumpBuilder builder(lines, "gperftools");
  lines.Next();
  Scanner header(lines.text());
  Counts stated;
  ReadHeaderCounts(header, stated);
  const std::string kind(header.Word());
  const std::uint64_t interval = SamplingInterval(kind, lines);

  model::Amount found;
  while (lines.Next()) {
    Scanner line(lines.text());
    Counts counts;
    if (!ReadCounts(line, counts) || !line.Take("@")) {
      TakeNonRecord(lines, line, builder);
      continue;
    }
    builder.Add(builder.ReadStack(line), Unsample(counts, options.unsample ? interval : 0));
    builder.Accumulate(found, counts.in_use);
  }
  builder.CheckTotal(
      stated.in_use.bytes, found.bytes,
      "Up to version 2.15, gperftools drops the smallest records past 1 MiB of text.");

  model::Profile& profile = builder.dump().profile;
  // In the other kinds the bracketed pair may only repeat the live one.
  profile.has_allocated = stated.allocated.bytes > stated.in_use.bytes ||
                          (kind == "heapprofile" && stated.allocated.bytes == stated.in_use.bytes);
  if (interval > 1) profile.notes.push_back(SamplingNote(interval, options.unsample));
  if (model::StartsWith(kind, "growth")) {
    profile.notes.emplace_back(
        "A growth profile: these stacks made the heap grow, and their blocks may be free by now.");
  }
  if (!builder.dump().java_frames.empty()) {
    profile.notes.emplace_back(
        "A snapshot of a JVM has its native memory only. For the Java heap, compare two files from "
        "`jcmd PID GC.heap_dump FILE`.");
  }
  return builder.Finish();
}

}  // namespace leakgate::formats
