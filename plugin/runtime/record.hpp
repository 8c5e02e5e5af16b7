#pragma once

// Recording: what the program has allocated and opened, and what became of it.

#include "runtime/basics.hpp"

// The `block_table` has one `Block` for each live allocation, with its `BlockState`. Lists of
// blocks are sorted `ByAddress`. `IsJvmBlock` and `IsJvmOrigin` tell a JVM's own.
#include "runtime/blocks/block_table.hpp"

// `AdvanceEpoch` cuts time into each next `Epoch`, from `kFirstEpoch` to the `current_epoch`. A
// block's `ContextId` names its epoch and thread: see `Context`, `GetContext`, `NextContext` and
// `kNoContext`.
#include "runtime/blocks/epochs.hpp"

// Nothing is recorded unless `IsRecording`. Freed addresses wait for a sweep until
// `StopQuarantine`, and `early_reuse` says if some could not.
#include "runtime/blocks/sweep_trigger.hpp"
#include "runtime/hooks/allocator.hpp"
#include "runtime/recorder/recorder.hpp"

// Descriptors: `IdentifyDescriptor`, `FileIdentity`, `FindDescriptor` and `DescriptorRecord`.
// Mappings: `CopyMappings` and `ProgramMapping`.
#include "runtime/handles/descriptors.hpp"
#include "runtime/handles/mappings.hpp"

// Evidence for explanations: `FindLastHolder`, `LastHolder`, `last_epoch_with_unexamined_frees`,
// `CopyExceptionsAfter` and `CaughtException`.
#include "runtime/history/exceptions.hpp"
#include "runtime/history/freed_blocks.hpp"
#include "runtime/history/last_holders.hpp"

// Counting costs nothing until it is asked for: by `StartTally` and `FinishTally` for a `Tally`, by
// a `Budget`, by an `InjectedFailure`, or by `ObserveFrees`.
#include "runtime/accounting/accounting.hpp"
#include "runtime/accounting/budget.hpp"
#include "runtime/accounting/injected_failure.hpp"
#include "runtime/accounting/tally.hpp"

// Counts by stack: `StartCountingStacks`, `IsCountingStacks`, `RecountAllocation`,
// `CountJniAcquisition` and `CountJniRelease`. They go to files by the `snapshot_plan`:
// `WriteSnapshot`, `PostponeSnapshot`, `CloseSnapshotSeries` and `FindFootprintSource`.
#include "runtime/accounting/footprint.hpp"
#include "runtime/accounting/snapshot.hpp"
#include "runtime/accounting/stack_counts.hpp"
