# Run after a Boost.Test PROGRAM is built. Writes to OUTPUT one CTest test for each enabled test
# case, with PREFIX, FOLDER, EXTRA_ARGS and PROPERTIES.
cmake_minimum_required(VERSION 3.20...3.31)

execute_process(COMMAND "${PROGRAM}" --list_content --report_sink=stderr
  WORKING_DIRECTORY "${FOLDER}" RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE listing)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${PROGRAM} --list_content failed (${status}):\n${listing}")
endif()

foreach(words EXTRA_ARGS PROPERTIES)
  list(TRANSFORM ${words} REPLACE "^.+$" "[==[\\0]==]")
  list(JOIN ${words} " " ${words})
endforeach()

# A line has four spaces for each level, a name, `*` if it is enabled, and perhaps a description.
# The last line of `units` only ends the test before it.
string(REGEX REPLACE "\\*: [^\n]*" "*" listing "${listing}")
string(REGEX MATCHALL "[^\n]+\\*\n" units "${listing}")
list(APPEND units "end*\n")

set(script "")
set(path "")
foreach(line IN LISTS units)
  string(REGEX MATCH "^( *)(.+)\\*\n$" line "${line}")
  set(name "${CMAKE_MATCH_2}")
  string(LENGTH "${CMAKE_MATCH_1}" indent)
  math(EXPR depth "${indent} / 4")
  list(LENGTH path open)
  if(depth LESS open)
    # The unit above has no children, so it is a test case.
    list(JOIN path / test)
    string(APPEND script
      "add_test([==[${PREFIX}${test}]==] [==[${PROGRAM}]==] [==[--run_test=${test}]==] ${EXTRA_ARGS})\n"
      "set_tests_properties([==[${PREFIX}${test}]==] PROPERTIES "
      "WORKING_DIRECTORY [==[${FOLDER}]==] ${PROPERTIES})\n")
    list(SUBLIST path 0 ${depth} path)
  endif()
  list(APPEND path "${name}")
endforeach()
file(WRITE "${OUTPUT}" "${script}")
