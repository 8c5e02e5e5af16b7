#pragma once

// The environment variables by which a test's children load leakgate and find their parent.

#include <string>

#include "check/inspect/options.hpp"
#include "runtime/hooks.hpp"

namespace leakgate::check {

// Call it before the first test. `options` must last. Throws model::InputError.
void SetVariablesOfChildren(const Options& options, const std::string& options_file,
                            const std::string& scratch_folder);
void UnsetVariablesOfChildren();

// Safe beside the tests' threads, if every `path` has the same length.
void SetLogOfChildren(const std::string& path);

// The variables to add if a test gives an environment of its own to a program that `children`
// names. Safe in the child of a vfork.
runtime::Variables VariablesForNamedChild(const runtime::ProgramCall& call);

}  // namespace leakgate::check
