// This version of re2 has a small harness of its own, with GoogleTest's macros. Here it gets
// GoogleTest itself.
#pragma once

#include <gtest/gtest.h>

#if __has_include("util/logging.h")
#include "util/logging.h"
#include "util/util.h"
#endif
