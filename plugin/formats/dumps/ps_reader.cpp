// PID TTY STAT TIME PGIN SIZE RSS LIM TSIZ TRS %CPU %MEM COMMAND, with sizes in KiB.

#include "formats/dumps/process_capture.hpp"
#include "formats/dumps/readers.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::uint64_t kKibibyte = 1024;

struct Columns {
  std::size_t time = 0;
  std::size_t size = 0;
  std::size_t resident = 0;
  std::size_t command = 0;
};

std::optional<Columns> ReadHeader(std::string_view line) {
  if (!model::StartsWith(line, "PID")) return std::nullopt;
  const Words words = SplitWords(line);
  const Columns columns{IndexOf(words, "TIME"), IndexOf(words, "SIZE"), IndexOf(words, "RSS"),
                        IndexOf(words, "COMMAND")};
  const bool is_complete = columns.command + 1 == words.size() && columns.time < columns.size &&
                           columns.size < columns.command && columns.resident < columns.command;
  return is_complete ? std::optional(columns) : std::nullopt;
}

void ReadRow(const LineReader& lines, const Columns& columns, ProcessCapture& capture) {
  const Words words = SplitWords(lines.text());
  const std::optional<std::uint64_t> pid = ParseDecimal(words[0]);
  const bool has_time = words.size() > columns.time && IsDigit(words[columns.time][0]) &&
                        model::Contains(words[columns.time], ":");
  if (pid && (words.back() == "<defunct>" || words.back() == "<exiting>")) return;  // No sizes.
  const bool is_cut = words.size() <= columns.time + 1 && lines.is_unfinished();
  if (!pid || (!has_time && !is_cut)) {
    capture.builder().TakeStrayLine();
    return;
  }
  if (words.size() <= columns.command) {
    capture.builder().MarkIncomplete(lines.number(), "the row has fewer columns than the header");
    return;
  }
  capture.builder().Accept();
  const std::uint64_t size = capture.Bytes(words[columns.size], kKibibyte, "SIZE");
  capture.Add({*pid, JoinWords(words, columns.command, words.size()), size,
               capture.Bytes(words[columns.resident], kKibibyte, "RSS"), size});
}

}  // namespace

bool OpensPsCapture(std::string_view line) { return ReadHeader(line).has_value(); }

model::Dump ReadPsCapture(LineReader& lines, const ReadOptions& /*options*/) {
  ProcessCapture capture(lines, "ps");
  Columns columns;
  while (lines.Next()) {
    if (const std::optional<Columns> header = ReadHeader(lines.text())) {
      columns = *header;
    } else {
      ReadRow(lines, columns, capture);
    }
  }
  return capture.Finish();
}

}  // namespace leakgate::formats
