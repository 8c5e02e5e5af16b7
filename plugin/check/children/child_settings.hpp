#pragma once

// What a test process and its children agree on, under the option `children`. The test process has
// a temporary folder with its options, and a subfolder for each scope. A child that starts in that
// scope inherits the path of the subfolder's run log, and writes its report beside the log.

#include <string>
#include <string_view>

#include "check/inspect/options.hpp"

namespace leakgate::check {

// Whether `children` has the word `fork`.
bool ChecksForks(const Options& options);
bool NamesPrograms(const Options& options);
// Whether a pattern in `children` matches the program's file name. Allocates nothing.
bool NamesProgram(const Options& options, const char* path);

// Both throw model::InputError.
void StoreOptionsForChildren(const Options& options, const std::string& path);
Options ReadOptionsOfParent(const std::string& path);

// Makes a child report its lost blocks beside `log`, and leave the verdict to the parent.
void AdaptToChild(Options& options, std::string_view log);

}  // namespace leakgate::check
