# The conformance cases and one real suite for each framework, against an installed leakgate.
# ci/frameworks builds it, with SUITE_SOURCES and CATCH2_3_PREFIX.
cmake_minimum_required(VERSION 3.20)
project(leakgate_frameworks CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-g -w)

find_package(leakgate CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(Catch2 2 CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)
find_package(fmt CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Not by find_package, because both versions have the same target names.
find_library(catch2_3_main Catch2Main PATHS ${CATCH2_3_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
find_library(catch2_3_library Catch2 PATHS ${CATCH2_3_PREFIX}/lib NO_DEFAULT_PATH REQUIRED)
add_library(catch2_3 INTERFACE)
target_include_directories(catch2_3 INTERFACE catch2_3 ${CATCH2_3_PREFIX}/include)
target_link_libraries(catch2_3 INTERFACE ${catch2_3_main} ${catch2_3_library})
# conda-forge builds it against a newer C++ library, which lies beside it.
target_link_directories(catch2_3 INTERFACE ${CATCH2_3_PREFIX}/lib)
add_library(catch2_2 INTERFACE)
target_link_libraries(catch2_2 INTERFACE Catch2::Catch2WithMain)

include(conformance.cmake)
include(suites.cmake)

get_directory_property(programs BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX "^(conformance|suite)[.]")
file(WRITE ${PROJECT_BINARY_DIR}/programs.txt "${programs}")
