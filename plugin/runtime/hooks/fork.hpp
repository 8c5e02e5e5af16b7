#pragma once

namespace leakgate::runtime {

// Registers fork handlers that keep the runtime consistent in the child. Call it early: prepare
// handlers run last to first, and ours must take its locks after the others have taken theirs,
// since a thread that holds one of those may be allocating.
void HandleForks();

}  // namespace leakgate::runtime
