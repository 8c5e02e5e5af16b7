# One project for every leg of a CI matrix. CMakePresets.json has the legs, and leaks.json accepts
# one old leak in all of them.
#   cmake --preset asan -Dleakgate_DIR=<where leakgate is installed>/lib/cmake/leakgate
#   cmake --build build/asan && ctest --test-dir build/asan
cmake_minimum_required(VERSION 3.21)
project(ci_matrix CXX)

if(CMAKE_CROSSCOMPILING)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)  # Debian's package googletest.
else()
  find_package(GTest REQUIRED)
endif()
find_package(leakgate CONFIG REQUIRED)

add_executable(settings_test settings.cpp settings_test.cpp)
target_link_libraries(settings_test PRIVATE leakgate::gtest_main)

enable_testing()
leakgate_discover_tests(settings_test BASELINE leaks.json DISCOVERY_TIMEOUT 120)
