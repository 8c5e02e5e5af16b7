// Adds the adapter to a program that links leakgate::boost_test.

// A project may define these for all its sources, and this one must not get a second main.
#undef BOOST_TEST_MAIN
#undef BOOST_TEST_MODULE

#include <leakgate/boost_test.hpp>

// The CMake target makes the linker require this symbol, so that a static library keeps this file.
LEAKGATE_ANCHOR(leakgate_boost_test_adapter)
