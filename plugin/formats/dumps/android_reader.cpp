// Android Native Heap Dump v1.<0|1|2>
// Total memory: <bytes>
// z <0|1>  sz <bytes of one block>  num <blocks>  bt <address> ...
//   bt_info {"<module>" <offset> "<function>" <offset>} ...
// MAPS
// END

#include <algorithm>
#include <optional>

#include "formats/dumps/dump_builder.hpp"
#include "formats/dumps/readers.hpp"
#include "model/values/byte_size.hpp"
#include "model/values/text.hpp"

namespace leakgate::formats {
namespace {

struct Record {
  std::uint64_t after_fork = 0;
  std::uint64_t size = 0;
  std::uint64_t count = 0;
};

bool TakeTitle(Scanner& line) {
  return line.Take("Android Native Heap Dump v") || line.Take("Heap Snapshot v");
}

bool ReadRecord(Scanner& line, Record& record) {
  return line.Take("z") && line.Decimal(record.after_fork) && line.Take("sz") &&
         line.Decimal(record.size) && line.Take("num") && line.Decimal(record.count) &&
         line.Take("bt");
}

// Names are not escaped, and may hold a quote themselves, as in `operator"" _km`.
bool ReadFrameInfo(Scanner& line, model::Location& location) {
  std::string_view part;
  if (!line.Take("{") || !line.Take("\"") || !line.Until('"', part)) return false;
  location.module = part;
  if (!line.Hex(location.module_offset) || !line.Take("\"")) return false;
  const char* start = line.rest().data();
  for (std::uint64_t offset = 0; line.Until('"', part);) {
    if (!line.Hex(offset) || !line.Take("}")) continue;
    location.function.assign(start, part.data() + part.size());
    return true;
  }
  return false;
}

// `num` is a record's block count, except in Android 7, where it is the number of frames. These are
// the records' totals under each meaning.
struct Sums {
  model::Amount as_stated;
  model::Amount one_block_each;
};

class AndroidReader {
 public:
  AndroidReader(LineReader& lines, const ReadOptions& options)
      : lines_(lines), options_(options), builder_(lines, "android") {}

  model::Dump Read() {
    while (lines_.Next()) ReadLine();
    const bool ignores_num = IgnoresNum();
    for (model::Group& group : builder_.dump().profile.groups) {
      if (ignores_num) group.in_use = group.allocated;
      group.allocated = {};
    }
    const auto reading = ignores_num ? &Sums::one_block_each : &Sums::as_stated;
    if (stated_bytes_) builder_.CheckTotal(*stated_bytes_, (all_.*reading).bytes);
    if (!version_.empty() && !ended_)
      builder_.Warn("the file is cut short: it has no END line" + MissingRecords());
    DescribeZygote((all_.*reading).bytes, (app_.*reading).bytes);
    builder_.dump().has_return_addresses = false;
    return builder_.Finish();
  }

 private:
  void ReadLine() {
    const std::string_view text = lines_.text();
    Scanner line(text);
    Record record;
    if (ReadRecord(line, record)) {
      AddRecord(record, line);
    } else if (ResemblesRecord(text, line)) {
      builder_.Reject(line, "'z FLAG sz BYTES num BLOCKS bt' in decimal numbers of up to 64 bits");
    } else if (Scanner info(text); info.Take("bt_info")) {
      ReadFrameInfos(info);
    } else if (text == "END" || model::StartsWith(text, "Could not open /proc/")) {
      ended_ = true;
    } else if (!ReadHeaderFields(Scanner(text))) {
      builder_.TakeOtherLine();
    }
  }

  bool ResemblesRecord(std::string_view text, const Scanner& stopped) const {
    return !ended_ && text[0] == 'z' && (stopped.RanOut() || (text.size() > 1 && IsBlank(text[1])));
  }

  // A web page may have run the header's lines together.
  bool ReadHeaderFields(Scanner line) {
    const std::size_t size = line.rest().size();
    for (std::uint64_t number = 0; !line.AtEnd();) {
      if (TakeTitle(line)) {
        ReadVersion(line.Word());
      } else if (records_ > 0) {
        return false;
      } else if (line.Take("Total memory:")) {
        if (ReadHeaderNumber(line, number)) stated_bytes_ = number;
      } else if (line.Take("Allocation records:")) {
        ReadHeaderNumber(line, stated_records_);
      } else if (line.Take("Backtrace size:")) {
        ReadHeaderNumber(line, number);
      } else {
        return line.Take("Build fingerprint:") || line.Take("WARNING: mismatched") ||
               line.rest().size() < size;
      }
    }
    return true;
  }

  bool ReadHeaderNumber(Scanner& line, std::uint64_t& number) {
    if (line.Decimal(number)) return true;
    builder_.Reject(line, "a decimal number of up to 64 bits");
    return false;
  }

  void ReadVersion(std::string_view version) {
    if (!version_.empty() || records_ > 0) builder_.RejectSecondDump();
    if (version != "1.0" && version != "1.1" && version != "1.2") {
      lines_.Fail("unknown version " + Quoted(version) +
                  " of Android's heap dump; 1.0 to 1.2 are read");
    }
    version_ = version;
  }

  void AddRecord(const Record& record, const Scanner& line) {
    if (record.after_fork > 1) lines_.Fail("the zygote flag must be 0 or 1");
    // Until the end of the dump shows what `num` means, `allocated` holds Android 7's figures.
    Counts counts{{0, record.count}, {record.size, 1}};
    if (__builtin_mul_overflow(record.size, record.count, &counts.in_use.bytes)) {
      counts.in_use.bytes = UINT64_MAX;
    }
    const Addresses& stack = builder_.ReadStack(line);
    ++records_;
    // The last stack of a cut file may have lost frames.
    num_is_depth_ = num_is_depth_ && last_num_is_depth_;
    last_num_is_depth_ = record.count == stack.size();
    Tally(all_, counts);
    if (record.after_fork == 1) Tally(app_, counts);

    const Zygote hidden_by = record.after_fork == 1 ? Zygote::kOnly : Zygote::kExclude;
    new_group_ = options_.zygote == hidden_by ? nullptr : builder_.Add(stack, counts);
  }

  void Tally(Sums& sums, const Counts& counts) const {
    builder_.Accumulate(sums.as_stated, counts.in_use);
    builder_.Accumulate(sums.one_block_each, counts.allocated);
  }

  void ReadFrameInfos(Scanner& line) {
    builder_.Accept();
    for (std::size_t depth = 0;
         new_group_ != nullptr && depth < new_group_->frames.size() && !line.AtEnd(); ++depth) {
      model::Location location;
      if (!ReadFrameInfo(line, location)) {
        builder_.Reject(line, R"({"MODULE" OFFSET "FUNCTION" OFFSET})");
        return;
      }
      builder_.stacks().Describe(*new_group_, depth, std::move(location));
    }
  }

  // Android 7 wrote the number of frames where the count belongs, under the same title as 6 and 8.
  bool IgnoresNum() {
    if (version_ > "1.0" || stated_bytes_ == all_.as_stated.bytes ||
        all_.as_stated.blocks == all_.one_block_each.blocks) {
      return false;
    }
    if (stated_bytes_ == all_.one_block_each.bytes) {
      builder_.dump().profile.notes.emplace_back(
          "Written by Android 7, whose `num` is no count: each record is one block.");
      return true;
    }
    if (!num_is_depth_ || (!last_num_is_depth_ && (records_ == 1 || builder_.reached_maps())))
      return false;
    builder_.Warn(
        "every `num` equals its record's number of frames, as Android 7 writes it, so each record "
        "counts as one block");
    return true;
  }

  [[nodiscard]] std::string MissingRecords() const {
    if (records_ >= stated_records_) return "";
    return ", and only " + model::FormatCount(records_) + " of " +
           model::FormatCount(stated_records_, "record");
  }

  void DescribeZygote(std::uint64_t all_bytes, std::uint64_t app_bytes) {
    if (app_.as_stated.blocks == 0) {
      if (options_.zygote != Zygote::kExclude) return;
      builder_.Warn(
          "--zygote exclude leaves nothing: a process that was not forked from the zygote marks "
          "every record `z 0`");
    } else if (app_bytes < all_bytes) {
      builder_.dump().profile.notes.push_back(
          "The app allocated " + model::FormatCount(app_bytes, "byte") + " and inherited " +
          model::FormatCount(all_bytes - app_bytes) +
          " from the zygote; --zygote chooses between them.");
    }
  }

  LineReader& lines_;
  const ReadOptions& options_;
  DumpBuilder builder_;
  std::string version_;  // Empty in a fragment.
  std::optional<std::uint64_t> stated_bytes_;
  std::uint64_t stated_records_ = 0;
  bool ended_ = false;

  std::uint64_t records_ = 0;
  Sums all_;
  Sums app_;
  bool num_is_depth_ = true;  // In every record before the last.
  bool last_num_is_depth_ = true;
  model::Group* new_group_ = nullptr;  // The last record's, if no record before had its stack.
};

}  // namespace

bool OpensAndroidDump(std::string_view line) {
  Scanner words(line);
  Record record;
  if (TakeTitle(words)) return !words.AtEnd() && IsDigit(words.rest()[0]);
  return ReadRecord(words, record);
}

model::Dump ReadAndroidDump(LineReader& lines, const ReadOptions& options) {
  return AndroidReader(lines, options).Read();
}

}  // namespace leakgate::formats
