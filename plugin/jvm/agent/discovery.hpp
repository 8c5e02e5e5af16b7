#pragma once

namespace leakgate::jvm {

// Hooks the JVM, if one has been created and is not hooked yet. False if it runs but refuses.
bool FindJvm();

}  // namespace leakgate::jvm
