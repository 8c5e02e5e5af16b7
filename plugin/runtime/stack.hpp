#pragma once

// Capturing call stacks, as return addresses. The layers above name them.

#include "runtime/basics.hpp"

// `CaptureNativeOrigin` gives the `Origin` of a call, from `ThisCallSite` (a `CallSite`) and its
// `EntryPoint`, whose name is `EntryPointSymbol`. `ThreadHeapState` remembers the last one.
#include "runtime/blocks/origin.hpp"
#include "runtime/unwind/call_site.hpp"
#include "runtime/unwind/entry_point.hpp"

// The `stack_depot` holds all stacks as one tree of `StackNode`, whose root is `kEmptyStack`. A
// `StackId` stays good while a block has it. To extend a stack, make a `FrameKey` with
// `MakeFrameKey` or `MakeJavaFrameKey`.
#include "runtime/unwind/stack_depot.hpp"

// A frame's `ModuleId` outlives its library: `Module`, `GetModule`, `ModuleAt`, `kNoModule` and
// `unload_count`.
#include "runtime/process/modules.hpp"

// Settings: `Unwinder`, `kHasFastUnwinder`, `kMinDepth`, `kMaxDepth`, `FixOuterFrames` and
// `ComparedStacks`.
#include "runtime/unwind/fast_unwinder.hpp"

// The calling thread's own frames: `FrameOf`, `EndOfHomeStack`, `WalkStack` and `system_unwinder`.
#include "runtime/unwind/caller_frames.hpp"
#include "runtime/unwind/readable_stack.hpp"
#include "runtime/unwind/system_unwinder.hpp"
