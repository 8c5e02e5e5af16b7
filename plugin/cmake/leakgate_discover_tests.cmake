# leakgate_discover_tests(TARGET [BASELINE file] [STRICT] [REPORT_DIR folder] [FRAMEWORK name]
#                         [option...])
#
# Adds TARGET's tests as its framework's function does, such as gtest_discover_tests, which also
# gets the other options. FRAMEWORK defaults to that of the leakgate target that TARGET links.
# The tests write their reports in REPORT_DIR/TARGET. The test leakgate.clear.TARGET runs before
# them and leakgate.gate.TARGET after, whichever of them CTest is asked for. REPORT_DIR defaults to
# leakgate-reports in the top build folder.
#
# leakgate_gate_tests(TARGET [TESTS name...] [BASELINE file] [STRICT] [REPORT_DIR folder])
#
# Does the same for tests that add_test has made of TARGET in this folder. By default that is the one
# test that is named like TARGET.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/leakgate_framework_discovery.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/leakgate_stand_aside.cmake")

function(leakgate_discover_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg STRICT "BASELINE;REPORT_DIR;FRAMEWORK" "")
  _leakgate_prepare_gate(leakgate_discover_tests)
  if(NOT DEFINED arg_FRAMEWORK)
    _leakgate_find_framework(${target} arg_FRAMEWORK)
  endif()
  if(NOT reports)
    _leakgate_discover_with(${arg_FRAMEWORK} ${target} "" ${arg_UNPARSED_ARGUMENTS})
    return()
  endif()

  set(properties FIXTURES_REQUIRED leakgate.${target})
  _leakgate_add_variable(OUTPUT "${reports}")
  if(tests_baseline)
    _leakgate_add_variable(BASELINE "${tests_baseline}")
  endif()
  # Ours first: CMake 3.25 flattens a value that is a list, which shifts every later pair.
  _leakgate_discover_with(${arg_FRAMEWORK} ${target} "${reports}"
    PROPERTIES ${properties} ${arg_UNPARSED_ARGUMENTS})
endfunction()

function(leakgate_gate_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg STRICT "BASELINE;REPORT_DIR" TESTS)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "leakgate_gate_tests: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  _leakgate_prepare_gate(leakgate_gate_tests)
  if(NOT arg_TESTS)
    set(arg_TESTS ${target})
  endif()
  foreach(test IN LISTS arg_TESTS)
    if(NOT TEST "${test}")
      message(FATAL_ERROR "leakgate_gate_tests: this folder has no test named ${test}. Call it "
        "after add_test, and name the tests that run ${target} after TESTS")
    endif()
  endforeach()
  if(NOT reports)
    return()
  endif()

  set_property(TEST ${arg_TESTS} APPEND PROPERTY FIXTURES_REQUIRED leakgate.${target})
  set_property(TEST ${arg_TESTS} APPEND PROPERTY ENVIRONMENT "LEAKGATE_OUTPUT=${reports}")
  if(tests_baseline)
    set_property(TEST ${arg_TESTS} APPEND PROPERTY ENVIRONMENT "LEAKGATE_BASELINE=${tests_baseline}")
  endif()
endfunction()

# Adds the gate for the caller's `target` and arguments. Sets `reports` to the tests' folder, or to ""
# if nothing is checked, and `tests_baseline` to the file that they read, if any.
function(_leakgate_prepare_gate caller)
  if(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${caller}: ${arg_KEYWORDS_MISSING_VALUES} needs a value")
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "${caller}: there is no target named ${target}")
  endif()
  if(NOT DEFINED arg_REPORT_DIR)
    set(arg_REPORT_DIR "${CMAKE_BINARY_DIR}/leakgate-reports")
  endif()
  cmake_path(ABSOLUTE_PATH arg_REPORT_DIR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(APPEND reports "${arg_REPORT_DIR}" ${target})

  _leakgate_why_aside(aside)
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  string(GENEX_STRIP "${options}" options)
  _leakgate_excluding_sanitizer("${options}" sanitizer)
  if(sanitizer AND NOT aside)
    message(STATUS "leakgate: standing aside for ${target}, which is built with ${sanitizer}")
  endif()
  if(aside OR sanitizer)
    # Reports from an earlier configuration of this tree must not pass for this one's.
    if(EXISTS "${reports}")
      execute_process(COMMAND ${CMAKE_COMMAND} "-DREPORTS=${reports}"
        -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/leakgate_prepare_run.cmake")
    endif()
    set(reports "" PARENT_SCOPE)
    return()
  endif()

  set(baseline "")
  set(stand_in "")
  if(DEFINED arg_BASELINE)
    cmake_path(ABSOLUTE_PATH arg_BASELINE NORMALIZE OUTPUT_VARIABLE baseline)
  endif()
  set(tests_baseline "${baseline}" PARENT_SCOPE)
  if(baseline AND NOT EXISTS "${baseline}")
    # The first baseline is made from a run of these tests, which must work without it.
    set(stand_in "${CMAKE_CURRENT_BINARY_DIR}/${target}.leakgate-baseline")
    set(tests_baseline "${stand_in}" PARENT_SCOPE)
  endif()
  set(reports "${reports}" PARENT_SCOPE)
  _leakgate_add_gate(${target} "${reports}" "${baseline}" "${stand_in}" ${arg_STRICT})
endfunction()

# CTest gives properties to every test of a name, so namesakes in two programs get the variables of
# both. The second one is for this program alone.
function(_leakgate_add_variable name value)
  set(properties ${properties}
    ENVIRONMENT "LEAKGATE_${name}=${value}"
    ENVIRONMENT "LEAKGATE_${name}@$<TARGET_FILE_NAME:${target}>=${value}" PARENT_SCOPE)
endfunction()

function(_leakgate_add_gate target reports baseline stand_in strict)
  # A target may be discovered more than once, with different filters. It has one gate.
  get_property(earlier TARGET ${target} PROPERTY LEAKGATE_GATE)
  if(earlier STREQUAL "${reports}|${baseline}|${strict}")
    return()
  elseif(earlier)
    message(FATAL_ERROR
      "${caller}: every call for ${target} needs the same BASELINE, STRICT and REPORT_DIR")
  endif()
  set_property(TARGET ${target} PROPERTY LEAKGATE_GATE "${reports}|${baseline}|${strict}")

  add_test(NAME leakgate.clear.${target} COMMAND ${CMAKE_COMMAND}
    "-DREPORTS=${reports}" "-DBASELINE=${baseline}" "-DSTAND_IN=${stand_in}"
    -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/leakgate_prepare_run.cmake")
  set_tests_properties(leakgate.clear.${target} PROPERTIES FIXTURES_SETUP leakgate.${target})

  _leakgate_find_command(command)
  foreach(builder leakgate_command leakgate_command_build)
    if(TARGET ${builder})
      add_dependencies(${target} ${builder})
    endif()
  endforeach()
  set(arguments "${reports}" --ctest $<TARGET_FILE:${target}>)
  if(baseline)
    list(APPEND arguments --baseline "${baseline}")
  endif()
  if(strict)
    list(APPEND arguments --strict)
  endif()
  add_test(NAME leakgate.gate.${target} COMMAND "${command}" gate ${arguments})
  set_tests_properties(leakgate.gate.${target} PROPERTIES
    FIXTURES_CLEANUP leakgate.${target}
    SKIP_REGULAR_EXPRESSION "^The gate is skipped: ")
endfunction()

function(_leakgate_find_command result)
  foreach(target leakgate::command leakgate_command)
    if(TARGET ${target})
      set(${result} $<TARGET_FILE:${target}> PARENT_SCOPE)
      return()
    endif()
  endforeach()

  cmake_path(SET source NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../..")
  if(NOT EXISTS "${source}/plugin/cli")
    message(FATAL_ERROR "${caller} needs the leakgate command, and this leakgate "
      "was installed without it. Install it again with -DLEAKGATE_BUILD_COMMAND=ON.")
  endif()
  # A subproject leaves the command out, so that those who do not call this need none of its
  # dependencies.
  set(tree "${CMAKE_BINARY_DIR}/leakgate-command")
  if(NOT TARGET leakgate_command_build)
    include(ExternalProject)
    ExternalProject_Add(leakgate_command_build
      SOURCE_DIR "${source}" PREFIX "${tree}" BINARY_DIR "${tree}/build"
      CMAKE_CACHE_ARGS
        -DBUILD_TESTING:BOOL=OFF
        -DCMAKE_BUILD_TYPE:STRING=Release
        -DCMAKE_CONFIGURATION_TYPES:STRING=Release
        -DLEAKGATE_WITH_JVM:BOOL=${LEAKGATE_WITH_JVM}
        "-DLEAKGATE_DOWNLOAD_FROM:STRING=${LEAKGATE_DOWNLOAD_FROM}"
        "-DFETCHCONTENT_FULLY_DISCONNECTED:BOOL=${FETCHCONTENT_FULLY_DISCONNECTED}"
        "-DCMAKE_CXX_COMPILER:FILEPATH=${CMAKE_CXX_COMPILER}"
        "-DCMAKE_CXX_COMPILER_LAUNCHER:STRING=${CMAKE_CXX_COMPILER_LAUNCHER}"
        "-DCMAKE_PREFIX_PATH:STRING=${CMAKE_PREFIX_PATH}"
        "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE:PATH=${tree}/build/bin"
      BUILD_COMMAND ${CMAKE_COMMAND} --build . --config Release --target leakgate_command
      BUILD_ALWAYS ON
      INSTALL_COMMAND "")
  endif()
  set(${result} "${tree}/build/bin/leakgate" PARENT_SCOPE)
endfunction()
