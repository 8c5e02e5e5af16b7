#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/values/frame.hpp"

namespace leakgate::check {

// The source code of frames, where the files are at hand. A file that is newer than the frame's
// module is not used, since its lines may have moved.
class SourceText {
 public:
  // The frame's line or, if only an earlier line of its statement mentions `callee`, that one. It
  // is without comments, and has "..." for each string literal. Empty if unknown.
  std::string_view LineOfCall(const model::Frame& frame, std::string_view callee);

  // The words from the start of the statement to the end of the frame's line, without qualifiers. A
  // compiler can attribute a call to the last line of its statement.
  std::vector<std::string_view> WordsOfStatement(const model::Frame& frame);

 private:
  const std::vector<std::string>& LinesOf(const model::Frame& frame);
  // Those of the statement, up to the frame's. Empty if unknown.
  std::vector<std::string_view> LinesOfStatement(const model::Frame& frame);

  std::unordered_map<std::string, std::vector<std::string>> files_;
};

}  // namespace leakgate::check
