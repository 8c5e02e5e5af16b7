# The programs that ci/bench times. This project is no part of the main build.
cmake_minimum_required(VERSION 3.20...3.31)
project(leakgate_benchmarks CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(GTest CONFIG REQUIRED)
include(checkers.cmake)
add_compile_options(-O2 -g)

function(add_objects name source)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PUBLIC GTest::gmock_main)
endfunction()

add_objects(workloads workloads_test.cpp -fomit-frame-pointer)
# LeakSanitizer finds its stacks by following frame pointers.
add_objects(workloads_with_frame_pointers workloads_test.cpp -fno-omit-frame-pointer)
add_objects(scaling scaling_test.cpp)
add_objects(cliffs cliffs_test.cpp)

foreach(checker IN LISTS checkers)
  link_with_checker(${checker} cliffs cliffs_test cliffs)
  if(checker MATCHES lsan)
    link_with_checker(${checker} workloads workloads_test workloads_with_frame_pointers)
  else()
    link_with_checker(${checker} workloads workloads_test workloads)
    link_with_checker(${checker} scaling scaling_test scaling)
  endif()
endforeach()
