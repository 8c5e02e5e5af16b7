// Adds the adapter to a program that links leakgate::catch2.

// A project may define these for all its sources, and this one must not get a second main.
#undef CATCH_CONFIG_MAIN
#undef CATCH_CONFIG_RUNNER

#include <leakgate/catch2.hpp>

// The CMake target makes the linker require this symbol, so that a static library keeps this file.
LEAKGATE_ANCHOR(leakgate_catch2_adapter)
