#include "formats/dumps/process_capture.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/dumps/limits.hpp"
#include "model/processes/process_ranking.hpp"
#include "model/values/byte_size.hpp"

namespace leakgate::formats {

Words SplitWords(std::string_view line) {
  Words words;
  for (Scanner rest(line); !rest.AtEnd();) words.push_back(rest.Word());
  return words;
}

std::string JoinWords(const Words& words, std::size_t first, std::size_t end) {
  std::string text;
  for (std::size_t i = first; i < end; ++i) text.append(i > first ? " " : "").append(words[i]);
  return text;
}

std::size_t IndexOf(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) - words.begin();
}

std::optional<std::uint64_t> ParseDecimal(std::string_view word) {
  Scanner text(word);
  std::uint64_t number = 0;
  if (!text.Decimal(number) || !text.AtEnd()) return std::nullopt;
  return number;
}

void ProcessCapture::Add(model::ProcessSize process) {
  const std::uint64_t pid = process.pid;
  if (!processes_.insert_or_assign(pid, std::move(process)).second) repeats_ = true;
  if (processes_.size() > kMostProcesses) {
    lines_.Fail("the capture passes the limit of " + model::FormatCount(kMostProcesses) +
                " processes");
  }
}

std::uint64_t ProcessCapture::Bytes(std::string_view word, std::uint64_t unit,
                                    std::string_view column) const {
  constexpr double kLargestSize = 0x1p50;
  if (word == "-") return 0;
  // The decimal mark follows the locale.
  std::string number(word);
  std::replace(number.begin(), number.end(), ',', '.');
  const std::size_t power = std::string_view("KMGT").find(word.back());
  if (power != std::string_view::npos) {
    unit = std::uint64_t{1024} << (10 * power);
    number.pop_back();
  }
  double value = -1;
  const char* end = number.data() + number.size();
  const bool is_number =
      std::from_chars(number.data(), end, value, std::chars_format::fixed).ptr == end;
  // Neither tool prints three decimals, so `1,024` was retyped, and is ambiguous.
  const bool has_thousands = number.size() > 4 && number[number.size() - 4] == '.';
  const double bytes = value * static_cast<double>(unit);
  if (!is_number || has_thousands || !std::isfinite(bytes) || bytes < 0 || bytes > kLargestSize) {
    lines_.Fail("expected a size under " + std::string(column) + ", found " + Quoted(word));
  }
  return static_cast<std::uint64_t>(std::llround(bytes));
}

model::Dump ProcessCapture::Finish() {
  if (repeats_)
    builder_.Warn("the file holds several rounds; the last figures of each process are used");
  if (processes_.empty()) lines_.Fail("the capture ends before its first process");
  model::Dump& dump = builder_.dump();
  std::uint64_t serial = 0;
  for (auto& [pid, process] : processes_) {
    model::Group* group =
        builder_.Add({0}, {{process.private_bytes, 1}, {}}, static_cast<std::uint32_t>(serial++));
    builder_.stacks().Describe(*group, 0, {0, model::LabelOf(process), {}, 0});
    dump.profile.processes.push_back(std::move(process));
  }
  dump.profile.notes.emplace_back(
      "Each group is one process, and its bytes are the process's private size.");
  return builder_.Finish();
}

}  // namespace leakgate::formats
