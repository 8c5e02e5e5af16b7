#pragma once

// The process: its threads, how to stop them, its memory map and its C library.

#include "runtime/basics.hpp"

// While a `StoppedWorld` exists, no other thread runs, so nothing may allocate or take a lock of
// the program's. After `HoldWakingThreads`, no other thread returns from a blocking call.
#include "runtime/stop_the_world/stopped_world.hpp"

// Threads as the hooks saw them: `ThreadId`, `ThreadRecord`, `ThisThreadRecord`,
// `ForEachThreadRecord`, `ThreadHistory` and `GetThreadHistory`.
#include "runtime/process/threads.hpp"

// Threads as the kernel sees them: `ReadTaskStatus`, `ReadTaskActivity`, `TaskActivity`,
// `TaskName`, `TaskCpuTime`, `IsLastThread` and `ListNumberedEntries`.
#include "runtime/process/tasks.hpp"

// The address space: `MemoryMap` and `Mapping`.
#include "runtime/process/memory_map.hpp"

// The C library: `c_library`, `IsSingleThreaded`, `ThreadStorage`, `LinkMapAt`, `ModuleRangeAt` and
// `HasSeveralModuleLists`.
#include "runtime/platform/c_library.hpp"

// The `sanitizer` that shares the process, if any: `Sanitizer` and `SanitizerSymbols`.
#include "runtime/process/sanitizer.hpp"

// The `kernel` itself, for code that may run in a signal handler.
#include "runtime/platform/kernel.hpp"
