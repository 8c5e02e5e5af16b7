#pragma once

// Stands between a running process and its allocator, and tells the recorder what passes. New
// blocks are recorded while runtime::IsTracking, and frees for as long as the hooks are in.

#include "runtime/unwind/stack_depot.hpp"

namespace leakgate::attach {

// Throws std::runtime_error if the allocator cannot be hooked. Call UnhookAllocator even then.
void HookAllocator();
void UnhookAllocator();

// For the child of a fork. The hooks stay, and only pass calls on.
void SilenceAllocatorHooks();

// A program can free through a pointer to `free` that it has stored where no hook replaces it. Such
// a block's record stays, and it would look lost. That shows when its address is given out again.
void NoteUnseenFree(runtime::StackId stack);
bool HasUnseenFrees(runtime::StackId stack);

// Whether so many different stacks have allocated that new blocks are no longer recorded.
bool AreStacksUsedUp();

}  // namespace leakgate::attach
