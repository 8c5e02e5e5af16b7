#pragma once

// Checked only in debug builds. It traps, since assert would allocate in order to print.
#ifdef NDEBUG
#define LEAKGATE_INVARIANT(condition) static_cast<void>(sizeof(!(condition)))
#else
#define LEAKGATE_INVARIANT(condition) ((condition) ? static_cast<void>(0) : __builtin_trap())
#endif
