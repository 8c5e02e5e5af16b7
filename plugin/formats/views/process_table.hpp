#pragma once

#include <iosfwd>

#include "formats/views/json_output.hpp"
#include "formats/views/view.hpp"

// For a capture of AIX's `ps vg` or `svmon -P`, or the difference of two.
namespace leakgate::formats {

void WriteProcessTable(const View& view, std::ostream& out);

Json ProcessesJson(const View& view);

}  // namespace leakgate::formats
