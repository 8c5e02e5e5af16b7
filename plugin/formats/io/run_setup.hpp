#pragma once

// Prepares this process to start children that load the library.

#include <string>

namespace leakgate::formats {

// A new folder in TMPDIR, which the caller removes. Throws std::system_error.
std::string MakeScratchFolder();

// LD_PRELOAD and LEAKGATE_SUPPRESSIONS cannot quote their separators, so a path that contains one
// is passed on as the symbolic link `link`. Throws model::InputError.
std::string WithoutSeparators(const std::string& path, const char* separators,
                              const std::string& link);

// Adds `library` to LD_PRELOAD. Throws model::InputError.
void PreloadInChildren(const std::string& library, const std::string& scratch_folder);

}  // namespace leakgate::formats
