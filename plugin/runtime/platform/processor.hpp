#pragma once

// All that the runtime knows about a processor is in that processor's file. Each defines the same
// names. x86_64.hpp says what they mean.

#ifdef __x86_64__
#include "runtime/platform/x86_64.hpp"
#elif defined(__aarch64__)
#include "runtime/platform/aarch64.hpp"
#else
#error "leakgate supports x86-64 and AArch64"
#endif
