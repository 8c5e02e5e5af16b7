#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/dumps/line_reader.hpp"
#include "formats/dumps/map_list.hpp"
#include "formats/dumps/sampling.hpp"
#include "formats/dumps/scanner.hpp"
#include "formats/dumps/stack_table.hpp"
#include "model/profiles/dump.hpp"

namespace leakgate::formats {

// What every reader needs. It collects records and map lines, and decides whether an odd line is a
// logger's, the end of a cut file, or damage.
class DumpBuilder {
 public:
  DumpBuilder(LineReader& lines, std::string format);

  model::Dump& dump() { return dump_; }
  StackTable& stacks() { return stacks_; }

  // The current line is part of the dump. Throws if a record before it was left incomplete.
  void Accept();
  // Accepts the current line, and reads the addresses in `line`, the rest of it.
  const Addresses& ReadStack(const Scanner& line);
  void CheckDepth(std::size_t frames) const;
  // Returns the group if the stack is new.
  model::Group* Add(const Addresses& stack, const Counts& counts, std::uint32_t variant = 0);
  // Throws if the sum grows past the limit.
  void Accumulate(model::Amount& sum, const model::Amount& amount) const;

  // The current line starts as a record does, but `line` stopped where `expected` should be.
  void Reject(const Scanner& line, std::string_view expected);
  // The record that began at `line` is incomplete. Only the last record of a cut file may be.
  void MarkIncomplete(std::size_t line, std::string cause);
  // The current line is no record: a map line, the title of the map list, or stray text.
  void TakeOtherLine();
  void TakeStrayLine();
  [[noreturn]] void RejectSecondDump() const;
  [[nodiscard]] bool reached_maps() const { return reached_maps_; }
  [[nodiscard]] bool has_incomplete() const { return incomplete_.has_value(); }

  // Warns if the records do not add up to the header's total. Stray lines among them may then have
  // been records, so they throw. `advice` explains a shortfall in a file that is not cut.
  void CheckTotal(std::uint64_t header_bytes, std::uint64_t record_bytes,
                  std::string_view advice = {});
  void Warn(const std::string& message);
  void WarnAt(std::size_t line, const std::string& message);
  model::Dump Finish();

 private:
  struct Remark {
    std::size_t line = 0;
    std::string text;
  };

  LineReader& lines_;
  model::Dump dump_;
  StackTable stacks_{dump_};
  MapList maps_;
  bool reached_maps_ = false;
  Counts total_;
  std::string stack_text_;
  Addresses stack_;

  std::size_t accepted_line_ = 0;
  std::optional<Remark> incomplete_;
  Remark first_stray_;
  std::size_t strays_ = 0;
  std::size_t strays_inside_ = 0;  // Stray lines between two lines of the dump.
};

}  // namespace leakgate::formats
