#pragma once

namespace leakgate::jvm {

// Hooks the JVM, if one has been created and is not hooked yet. False if a JVM runs but refuses the
// hooks.
bool FindJvm();

}  // namespace leakgate::jvm
