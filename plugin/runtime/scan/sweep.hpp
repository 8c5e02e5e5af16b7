#pragma once

// A sweep reads the roots and every live block, and lets freed addresses be reused unless some word
// points to them. It runs inside malloc, so it stops no thread and needs little
// stack. If it overlooks a pointer, at worst one leak is missed. It never frees a live block.

namespace leakgate::runtime {

// Call these inside a ScopedRuntime, holding no lock. During a scan or a fork they do nothing.
void Sweep();         // Sweeps if IsSweepDue.
void SweepAndTrim();  // Sweeps now, and releases the small heap's free pages to the system.

}  // namespace leakgate::runtime
