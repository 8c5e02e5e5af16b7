# Correct uses and typical leaks of well-known libraries, for ci/zoo. No part of the main build.
cmake_minimum_required(VERSION 3.20...3.31)
project(leakgate_zoo CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(OPTIMISATION -O1 CACHE STRING "The compiler's flag")

find_package(GTest CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS context fiber)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
file(STRINGS libraries.txt libraries REGEX "^[^#]")
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET ${libraries})
include(../benchmarks/checkers.cmake)

foreach(name c_libraries cxx_libraries runtimes)
  add_library(${name} OBJECT ${name}_test.cpp)
  target_compile_options(${name} PRIVATE ${OPTIMISATION} -g -fno-omit-frame-pointer)
  target_include_directories(${name} PRIVATE ../..)
  target_link_libraries(${name} PUBLIC GTest::gtest_main PkgConfig::libraries Boost::context
    Boost::fiber OpenMP::OpenMP_CXX)
  foreach(checker IN LISTS checkers)
    link_with_checker(${checker} zoo ${name} ${name})
  endforeach()
endforeach()
