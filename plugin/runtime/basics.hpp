#pragma once

// What the other five headers of the front door are built from. None of it calls malloc.

// Addresses as numbers: `Address`, `Range`, `AddressOf`, `RangeOf`, `PointerTo`, `AlignDown`,
// `kAddressMask` and `Load`.
#include "runtime/core/address.hpp"

// Parsing: `TextCursor`.
#include "runtime/core/text_cursor.hpp"

// The runtime cannot throw. It calls `RecordFault`, and every check must ask for the `Fault`.
#include "runtime/core/fault.hpp"

// Memory that no scan reads: `MappedVector`, `ImmortalVector`, `IdTable`, `MapPages` and
// `UnmapPages`.
#include "runtime/base/id_table.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/base/pages.hpp"

// Time: `Nanoseconds`, `kMillisecond`, `kSecond`, `ReadClock`, `Sleep` and `ToTimespec`.
#include "runtime/base/clock.hpp"

// Locks that a fork takes care of: `LockName`, `LockFor` and `ScopedLock`.
#include "runtime/base/locks.hpp"

// Every call that reads or changes the runtime's tables must be inside a `ScopedRuntime`, or
// between `EnterRuntime` and `LeaveRuntime`. There the hooks record nothing and the thread is never
// stopped, so it must not wait for the program. `this_thread` has that state.
#include "runtime/process/safepoint.hpp"

// The options in force: `settings`, `Tracking` and `IsTracking`.
#include "runtime/blocks/settings.hpp"
