# The part of leakgate_discover_tests that differs between test frameworks.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.31)

# Sets `result` to the framework of the first adapter that `target` links, directly or not.
function(_leakgate_find_framework target result)
  set(${result} gtest PARENT_SCOPE)
  set(waiting ${target})
  set(seen "")
  while(NOT waiting STREQUAL "")
    list(POP_FRONT waiting library)
    if(library MATCHES "^leakgate(::|_)(gtest|catch2|doctest|boost_test)(_main|_auto)?$")
      set(${result} ${CMAKE_MATCH_2} PARENT_SCOPE)
      return()
    endif()
    if(NOT TARGET "${library}" OR library IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${library})
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      get_property(libraries TARGET ${library} PROPERTY ${property})
      list(APPEND waiting ${libraries})
    endforeach()
  endwhile()
endfunction()

# Calls the framework's own discovery function with the remaining arguments. `reports` is empty if
# nothing is checked.
function(_leakgate_discover_with framework target reports)
  # In CTest's log, this flag tells the gate which commands must leave a report.
  if(reports)
    set(marker EXTRA_ARGS "--leakgate_output=${reports}")
  endif()
  if(framework STREQUAL "gtest")
    include(GoogleTest)
    gtest_discover_tests(${target} ${ARGN})
  elseif(framework STREQUAL "catch2")
    _leakgate_include_discovery(catch_discover_tests Catch
      "${Catch2_DIR}" "${Catch2_SOURCE_DIR}/extras" "${Catch2_SOURCE_DIR}/contrib")
    catch_discover_tests(${target} ${marker} ${ARGN})
  elseif(framework STREQUAL "doctest")
    _leakgate_include_discovery(doctest_discover_tests doctest
      "${doctest_DIR}" "${doctest_SOURCE_DIR}/scripts/cmake")
    doctest_discover_tests(${target} ${marker} ${ARGN})
  elseif(framework STREQUAL "boost_test")
    _leakgate_discover_boost_tests(${target} ${marker} ${ARGN})
  else()
    message(FATAL_ERROR "leakgate_discover_tests: FRAMEWORK is ${framework}, but must be gtest, "
      "catch2, doctest or boost_test")
  endif()
endfunction()

# A macro, because a module's variables must reach the call of its function.
macro(_leakgate_include_discovery function module)
  list(APPEND CMAKE_MODULE_PATH ${ARGN})
  include(${module} OPTIONAL)
  if(NOT COMMAND ${function})
    message(FATAL_ERROR "leakgate_discover_tests needs ${function}, from the framework's "
      "${module}.cmake. Add the folder of that file to CMAKE_MODULE_PATH.")
  endif()
endmacro()

# Boost.Test has no discovery function of its own.
function(_leakgate_discover_boost_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TEST_PREFIX;WORKING_DIRECTORY" "EXTRA_ARGS;PROPERTIES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "leakgate_discover_tests: unknown for Boost.Test: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  string(SHA1 call "${ARGN}")
  string(SUBSTRING ${call} 0 7 call)
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${target}-${call}")
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM BYPRODUCTS "${stem}-tests.cmake"
    COMMAND ${CMAKE_COMMAND} "-DPROGRAM=$<TARGET_FILE:${target}>" "-DOUTPUT=${stem}-tests.cmake"
      "-DPREFIX=${arg_TEST_PREFIX}" "-DFOLDER=${arg_WORKING_DIRECTORY}"
      "-DEXTRA_ARGS=${arg_EXTRA_ARGS}" "-DPROPERTIES=${arg_PROPERTIES}"
      -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/leakgate_list_boost_tests.cmake")
  file(WRITE "${stem}-include.cmake"
    "include([==[${stem}-tests.cmake]==] OPTIONAL RESULT_VARIABLE is_built)\n"
    "if(NOT is_built)\n  add_test(${target}_NOT_BUILT ${target}_NOT_BUILT)\nendif()\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${stem}-include.cmake")
endfunction()
