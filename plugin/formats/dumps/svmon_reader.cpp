// Unit: <page, KB, MB, GB or auto>
// Pid Command Inuse Pin Pgsp Virtual <flags>                        one row
// PageSize Inuse Pin Pgsp Virtual                                   one row a page size
// Vsid Esid Type Description [PSize|LPage] Inuse Pin Pgsp Virtual   one row a segment

#include <algorithm>
#include <array>

#include "formats/dumps/process_capture.hpp"
#include "formats/dumps/readers.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

constexpr std::uint64_t kSmallPage = 4096;

// Commands and descriptions have spaces, so columns are counted from the right. The last is 1.
struct SegmentColumns {
  std::size_t after_text = 0;
  std::size_t in_use = 0;
  std::size_t virtual_size = 0;
  std::size_t page_size = 0;  // 0 if there is none.
};

std::optional<SegmentColumns> ReadHeader(const Words& words, std::string_view first,
                                         std::string_view text) {
  if (words[0] != first) return std::nullopt;
  const auto from_right = [&](std::string_view name) {
    return words.size() - IndexOf(words, name);
  };
  const SegmentColumns columns{from_right(text) - 1, from_right("Inuse"), from_right("Virtual"),
                               std::max(from_right("PSize"), from_right("LPage"))};
  if (from_right(text) == 0 || columns.in_use == 0 || columns.virtual_size == 0 ||
      std::max({columns.in_use, columns.virtual_size, columns.page_size}) > columns.after_text) {
    return std::nullopt;
  }
  return columns;
}

// 0 stands for pages, whose size depends on the row.
std::optional<std::uint64_t> ReadUnit(std::string_view text) {
  Scanner line(text);
  if (!line.Take("Unit:")) return std::nullopt;
  const std::string_view unit = line.rest();
  if (unit == "page") return 0;
  if (unit == "auto") return 1;
  if (unit == "KB" || unit == "MB" || unit == "GB" || unit == "TB")
    return model::ParseByteSize("1" + std::string(unit));
  return std::nullopt;
}

// Mixed segments, `sm`, count in the smaller page.
std::optional<std::uint64_t> PageSize(std::string_view code) {
  if (code == "s" || code == "sm" || code == "-" || code == "N") return kSmallPage;
  if (code == "m") return std::uint64_t{64} << 10U;
  if (code == "L" || code == "Y") return std::uint64_t{16} << 20U;
  if (code == "S") return std::uint64_t{16} << 30U;
  return std::nullopt;
}

bool IsSegmentRow(const Words& words) {
  constexpr std::array<std::string_view, 6> kTypes = {"work", "pers", "clnt",
                                                      "mmap", "map",  "rmap"};
  return words.size() > 2 && std::find(kTypes.begin(), kTypes.end(), words[2]) != kTypes.end();
}

bool IsShared(std::string_view description) {
  constexpr std::array<std::string_view, 4> kShared = {"kernel", "shared library text",
                                                       "shared-lib", "shared memory"};
  return std::any_of(kShared.begin(), kShared.end(),
                     [&](std::string_view part) { return model::Contains(description, part); });
}

class SvmonReader {
 public:
  explicit SvmonReader(LineReader& lines) : lines_(lines), capture_(lines, "svmon") {}

  model::Dump Read() {
    while (lines_.Next()) ReadLine(SplitWords(lines_.text()));
    WarnOfMissingSegments();
    CloseProcess();
    if (lacks_segments_) {
      capture_.builder().Warn(
          "a process without segment rows is measured by its whole virtual size, shared segments "
          "included");
    }
    return capture_.Finish();
  }

 private:
  enum class Table : std::uint8_t { kNone, kSummary, kPageSizes, kSegments };

  void ReadLine(const Words& words) {
    const std::string_view text = lines_.text();
    if (const auto unit = ReadUnit(text)) {
      unit_ = *unit;
    } else if (const auto summary = ReadHeader(words, "Pid", "Command")) {
      table_ = Table::kSummary;
      columns_ = *summary;
    } else if (const auto segments = ReadHeader(words, "Vsid", "Description")) {
      table_ = Table::kSegments;
      columns_ = *segments;
    } else if (words[0] == "PageSize") {
      table_ = Table::kPageSizes;
    } else if (words[0] == "Unit:" && !lines_.is_unfinished()) {
      lines_.Fail("unknown unit in " + Quoted(text));
    } else if (table_ == Table::kSummary && ParseDecimal(words[0])) {
      if (HasAllColumns(words, 2)) ReadSummary(words);
    } else if (table_ == Table::kSegments && process_ && IsSegmentRow(words)) {
      if (HasAllColumns(words, 3)) ReadSegment(words);
    } else if (table_ != Table::kPageSizes && !IsDecoration(words)) {
      capture_.builder().TakeStrayLine();
    }
  }

  [[nodiscard]] bool IsDecoration(const Words& words) const {
    return lines_.text().find_first_not_of("-.= ") == std::string_view::npos ||
           words[0] == "Addr" || words[0] == "SYSTEM" || words[0] == "EXCLUSIVE" ||
           words[0] == "SHARED" ||
           (table_ == Table::kSegments && (words[0][0] == '/' || ParseDecimal(words.back())));
  }

  bool HasAllColumns(const Words& words, std::size_t leading) {
    const bool is_whole = words.size() >= leading + columns_.after_text &&
                          (!lines_.is_unfinished() || ColumnsLineUp(words));
    if (is_whole) {
      capture_.builder().Accept();
    } else {
      capture_.builder().MarkIncomplete(lines_.number(),
                                        "the row has fewer columns than the header");
    }
    return is_whole;
  }

  // In a row that was cut, the words of the description slide into the columns.
  [[nodiscard]] bool ColumnsLineUp(const Words& words) const {
    const std::string_view in_use = words[words.size() - columns_.in_use];
    return (IsDigit(in_use[0]) || in_use == "-") &&
           (columns_.page_size == 0 || PageSize(words[words.size() - columns_.page_size]));
  }

  [[nodiscard]] std::uint64_t Bytes(const Words& words, std::size_t column, std::uint64_t page,
                                    std::string_view name) const {
    return capture_.Bytes(words[words.size() - column], unit_ != 0 ? unit_ : page, name);
  }

  void ReadSummary(const Words& words) {
    CloseProcess();
    process_ = {*ParseDecimal(words[0]), JoinWords(words, 1, words.size() - columns_.after_text), 0,
                Bytes(words, columns_.in_use, kSmallPage, "Inuse"),
                Bytes(words, columns_.virtual_size, kSmallPage, "Virtual")};
  }

  void ReadSegment(const Words& words) {
    const std::string_view code =
        columns_.page_size != 0 ? words[words.size() - columns_.page_size] : "s";
    const std::optional<std::uint64_t> page = PageSize(code);
    if (!page) lines_.Fail("expected a page size (s, m, sm, L or S), found " + Quoted(code));
    const std::uint64_t bytes = Bytes(words, columns_.virtual_size, *page, "Virtual");
    capture_.builder().Accumulate(segments_, {bytes, 1});
    if (words[2] == "work" && !IsShared(JoinWords(words, 3, words.size() - columns_.after_text))) {
      process_->private_bytes += bytes;
    }
  }

  // Only figures in pages add up exactly, and only the last process can have been cut.
  void WarnOfMissingSegments() {
    if (segments_.blocks == 0 || unit_ != 0 || segments_.bytes >= process_->virtual_bytes) return;
    capture_.builder().Warn("the segments of process " + std::to_string(process_->pid) + " fall " +
                            model::FormatCount(process_->virtual_bytes - segments_.bytes, "byte") +
                            " short of its virtual size. The file is cut short, or an excerpt.");
  }

  void CloseProcess() {
    if (!process_) return;
    if (segments_.blocks == 0) {
      process_->private_bytes = process_->virtual_bytes;
      lacks_segments_ = true;
    }
    capture_.Add(*process_);
    process_.reset();
    segments_ = {};
  }

  LineReader& lines_;
  ProcessCapture capture_;
  std::uint64_t unit_ = 0;
  Table table_ = Table::kNone;
  SegmentColumns columns_;
  bool lacks_segments_ = false;

  std::optional<model::ProcessSize> process_;
  model::Amount segments_;
};

}  // namespace

bool OpensSvmonCapture(std::string_view line) {
  return ReadUnit(line) ||
         (model::StartsWith(line, "Pid") && ReadHeader(SplitWords(line), "Pid", "Command"));
}

model::Dump ReadSvmonCapture(LineReader& lines, const ReadOptions& /*options*/) {
  return SvmonReader(lines).Read();
}

}  // namespace leakgate::formats
