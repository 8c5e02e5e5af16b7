#pragma once

// A sweep reads the roots and every live block, and lets freed addresses be used again unless some
// word points to them. It runs inside malloc, so it stops no thread, opens no file and needs little
// stack. A word that it misses costs at worst one leak, and never a live block.

namespace leakgate::runtime {

// Call these inside a ScopedRuntime, holding no lock. During a scan or a fork they do nothing.
void Sweep();         // If one is due.
void SweepAndTrim();  // And give the small heap's free pages back to the system.

}  // namespace leakgate::runtime
