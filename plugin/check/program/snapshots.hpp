#pragma once

namespace leakgate::check {

// Reads when `leakgate run` wants heap snapshots (by bytes, time or signal), and sets up those
// triggers. Call it inside an InternalWork.
void PrepareSnapshots();

// In the child of a fork, restarts the thread that waits for the timer and the signal.
void ResumeSnapshotsAfterFork();

// Waits for any snapshot that is being written, and prevents further ones.
void EndSnapshots();

// True if a file was written. Safe in a signal handler.
bool TakeSnapshot();

}  // namespace leakgate::check
