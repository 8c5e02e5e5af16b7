#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dumps/dump_builder.hpp"
#include "model/profiles/dump.hpp"

namespace leakgate::formats {

using Words = std::vector<std::string_view>;

Words SplitWords(std::string_view line);
// From the word at `first` up to the one at `end`, with one space between them.
std::string JoinWords(const Words& words, std::size_t first, std::size_t end);
// Returns words.size() if the word is absent.
std::size_t IndexOf(const Words& words, std::string_view word);
std::optional<std::uint64_t> ParseDecimal(std::string_view word);

// What the readers of `ps vg` and `svmon -P` share.
class ProcessCapture {
 public:
  ProcessCapture(LineReader& lines, std::string format)
      : lines_(lines), builder_(lines, std::move(format)) {}

  DumpBuilder& builder() { return builder_; }

  // Replaces an earlier process with the same id: a capture can repeat at intervals.
  void Add(model::ProcessSize process);
  // `word` as a number of `unit` bytes. It may have a fraction, or a K, M, G or T that overrides
  // the unit. Throws, naming the column.
  [[nodiscard]] std::uint64_t Bytes(std::string_view word, std::uint64_t unit,
                                    std::string_view column) const;
  model::Dump Finish();

 private:
  LineReader& lines_;
  DumpBuilder builder_;
  std::map<std::uint64_t, model::ProcessSize> processes_;
  bool repeats_ = false;
};

}  // namespace leakgate::formats
