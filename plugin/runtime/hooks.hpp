#pragma once

// For the layers above that replace a function too, or that must hear of what a hook sees. Each
// observer is a plain pointer, which may be set before any constructor has run.

#include "runtime/basics.hpp"

// A hook must call `EnsureStarted` or `ShouldTrack` before its `NextFunction`.
#include "runtime/hooks/hook.hpp"

// Forks, exits and new programs: `LifetimeObserver`, `lifetime_observer`, `exit_observer`,
// `ProgramCall` and `Variables`.
#include "runtime/hooks/lifetime.hpp"

// Other events: `BadFree`, `describe_bad_free`, `rebinding_failure` and `write_observer`.
#include "runtime/hooks/allocation.hpp"
#include "runtime/hooks/symbol_rebinding.hpp"
#include "runtime/hooks/write_observer.hpp"

// Who checks: `SupersedeLeakSanitizer`, `HandBackToLeakSanitizer`, `GivenEnabled` and `MeansOff`.
#include "runtime/hooks/leak_sanitizer.hpp"
#include "runtime/process/off_switch.hpp"

// What the runtime calls above itself: `upcall` and `JavaFrameName`.
#include "runtime/core/upcalls.hpp"
