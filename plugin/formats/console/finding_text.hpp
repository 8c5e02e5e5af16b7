#pragma once

#include <cstddef>
#include <string>

#include "model/values/finding.hpp"

namespace leakgate::formats {

struct StackStyle {
  std::size_t depth = 64;
  std::string source_root;
};

// `path` relative to `source_root` if it lies under that folder, and otherwise unchanged.
std::string ShownPath(const std::string& path, const std::string& source_root);

// "32 bytes in 1 block, from operator new, holding 32 more bytes in 1 block"
std::string DescribeAmount(const model::Finding& finding);

// One indented line for each frame, with recursion folded.
std::string DescribeFrames(const model::Stack& frames, const StackStyle& style);

// Indented lines: the user's frames, the chain of holders and the notes.
std::string DescribeDetails(const model::Finding& finding, const StackStyle& style);

// One indented line for each note.
std::string DescribeNotes(const model::Finding& finding);

// The outermost few frames of the stack's site. See model::CauseOutline.
model::Stack SiteFrames(const model::Stack& frames);

// "Grow() at pool.cpp:7, called by Reserve(int) at pool.cpp:31"
std::string DescribeInOneLine(const model::Stack& frames, const StackStyle& style);

// A sentence: "Last held at offset 8 of a block freed in Discard, net.cpp:41"
std::string DescribeClue(const model::Clue& clue, const StackStyle& style);

}  // namespace leakgate::formats
