#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/views/view.hpp"

// The sentences that the writers share. Each result is printable: see printable.hpp.
namespace leakgate::formats {

// "512 B", "77.2 MiB", "-1.5 KiB"
std::string RoundedBytes(std::int64_t bytes);

// "12.5%"
std::string Percentage(std::int64_t part, double whole);

// At most `size` bytes, cut between characters and marked with an ellipsis.
std::string Abbreviate(std::string_view text, std::size_t size);

// "7,232 bytes in 9 blocks", or in a difference "+7,232 bytes, +9 blocks".
std::string DescribeChange(const View& view, model::Kind kind, const model::Change& change);

// One sentence on the whole profile.
std::string Headline(const View& view);

// Further sentences on the profile: what was checked, what is fixed, what the figures mean.
std::vector<std::string> Background(const View& view);

// The function to blame, or "(no stack)".
std::string CulpritName(const View& view, const model::Group& group);

// "7,168 bytes in 7 blocks lost in Encrypt, from strdup"
std::string Title(const View& view, const model::Group& group);

// "96 bytes in 3 blocks, grown (the baseline allows 64 bytes in 2 blocks)"
std::string DescribeOccurrence(model::Kind kind, const model::Occurrence& occurrence);

// The group's notes, what holds it, its baseline entry, and in a difference both its sizes.
std::vector<std::string> Remarks(const View& view, const model::Group& group);

// The stack, the remarks and the first `most_tests` tests, as lines that each end in a line feed.
std::string Details(const View& view, const model::Group& group, std::size_t most_tests);

// The stacks and notes of a cause in one test.
std::string Details(const View& view, const model::Occurrence& occurrence);

// The title and the first tests, for formats that have room for one line.
std::string OneLine(const View& view, const model::Group& group);

}  // namespace leakgate::formats
