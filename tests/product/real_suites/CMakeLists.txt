# Other projects' GoogleTest suites, compiled once and linked for each checker.
# ci/real-suites and ci/bench drive this project; it is no part of the main build.
cmake_minimum_required(VERSION 3.20...3.31)
project(leakgate_real_suites CXX)
set(CMAKE_CXX_STANDARD 17)

set(SUITE_SOURCES "" CACHE PATH "Holds the unpacked source packages")
set(GOOGLETEST_SOURCE /usr/src/googletest CACHE PATH "Sources of the installed GoogleTest")

find_package(GTest CONFIG REQUIRED)
find_package(Threads REQUIRED)
include(../benchmarks/checkers.cmake)
set(OPTIMISATION -O2 CACHE STRING "The compiler's flag")
add_compile_options(${OPTIMISATION} -g1 -w)

option(SWITCHABLE_RELEASES "The sources are as ci/removed-releases has rewritten them" OFF)
if(SWITCHABLE_RELEASES)
  add_compile_options(-g -DNDEBUG "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/releases.hpp")
  add_library(releases STATIC releases.cpp)
  target_link_libraries(releases PRIVATE GTest::gtest)
  link_libraries(releases)
endif()

function(find_source package result)
  file(GLOB files ${SUITE_SOURCES}/${package}-*/CMakeLists.txt)
  if(NOT files)
    message(FATAL_ERROR "${SUITE_SOURCES} holds no ${package}: run ci/real-suites")
  endif()
  list(GET files -1 file)
  get_filename_component(folder ${file} DIRECTORY)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

# add_program(SUITE NAME SOURCES file... LIBRARIES target...): CHECKER/SUITE/NAME for each checker.
function(add_program suite name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;LIBRARIES")
  set(objects ${suite}.${name})
  add_library(${objects} OBJECT ${arg_SOURCES})
  # Their optimisation would take most of the time, and none of their own releases is removed.
  target_compile_options(${objects} PRIVATE $<$<BOOL:${SWITCHABLE_RELEASES}>:-O0>)
  # The archive's main is used only by a program that has none.
  target_link_libraries(${objects} PUBLIC ${arg_LIBRARIES} GTest::gmock_main Threads::Threads)
  foreach(checker IN LISTS checkers)
    link_with_checker(${checker} ${suite} ${name} ${objects})
  endforeach()
endfunction()

include(leveldb.cmake)
include(snappy.cmake)
include(yaml_cpp.cmake)
include(re2.cmake)
include(abseil.cmake)
include(googletest.cmake)
if(SWITCHABLE_RELEASES)
  include(c_libraries.cmake)
endif()
