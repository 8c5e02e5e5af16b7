#pragma once

// All that the runtime knows about the insides of a C library and its loader is in that library's
// file. Another C library would need a file that defines the same names as glibc.hpp.

#include <features.h>

#ifdef __GLIBC__
#include "runtime/platform/glibc.hpp"
#else
#error "leakgate needs glibc"
#endif
