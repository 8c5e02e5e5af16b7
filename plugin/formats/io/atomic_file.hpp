#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace leakgate::formats {

// Gives `path` its new content all at once, or throws model::InputError and leaves the old file as
// it was. Permissions and symbolic links are kept, and missing folders are created. A device or a
// pipe is written in place.
void ReplaceFile(const std::string& path, const std::function<void(std::ostream&)>& write);
void ReplaceFile(const std::string& path, std::string_view content);

}  // namespace leakgate::formats
