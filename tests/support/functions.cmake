# How a test is added. A subject is a program or a library that tests run, or run leakgate on.
set(subjects ${PROJECT_BINARY_DIR}/tests/subjects)

# Optimising test code doubles the build time and checks nothing more.
function(leakgate_configure_test_code target debug_flag)
  leakgate_configure_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Object libraries end up in programs, and must be compiled alike to share a precompiled header.
  target_compile_options(${target} PRIVATE -O0 ${debug_flag} -Wno-error=invalid-pch
    $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,OBJECT_LIBRARY>:-fPIE>)
endfunction()

# leakgate_add_test(NAME SOURCES file... [LIBRARIES target...] [SUBJECTS target...])
# One GoogleTest program. Its sources are compiled as one unit.
function(leakgate_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;SUBJECTS")
  add_executable(${name} ${arg_SOURCES})
  leakgate_configure_test_code(${name} -g1)
  leakgate_compile_together(${name})
  target_precompile_headers(${name} REUSE_FROM test_headers)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} leakgate_test_support GTest::gmock_main)
  if(arg_SUBJECTS)
    add_dependencies(${name} ${arg_SUBJECTS})
    target_compile_definitions(${name} PRIVATE
      SUBJECTS="${subjects}" LIBRARY="$<TARGET_FILE:leakgate>")
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# Sets `result` to NAME after the path of the current folder, such as cli.gate.NAME.
function(leakgate_name_test name result)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / . folder ${folder})
  set(${result} ${folder}.${name} PARENT_SCOPE)
endfunction()

# leakgate_add_subject(NAME [TYPE MODULE|SHARED|OBJECT] [EXCLUDE_FROM_ALL] [SCORED]
#   [SOURCES file...] [LIBRARIES target...] [OPTIONS flag...] [DEFINITIONS macro...])
# Without a TYPE it is a program. The cases of a SCORED one state their own right answers (see
# product/conformance/expect.hpp), and a test is added that holds it to them.
function(leakgate_add_subject name)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "EXCLUDE_FROM_ALL;SCORED" TYPE "SOURCES;LIBRARIES;OPTIONS;DEFINITIONS")
  if(arg_TYPE)
    add_library(${name} ${arg_TYPE} ${arg_SOURCES})
  else()
    add_executable(${name} ${arg_SOURCES})
  endif()
  leakgate_configure_test_code(${name} -g)
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  target_compile_definitions(${name} PRIVATE ${arg_DEFINITIONS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES
    EXCLUDE_FROM_ALL ${arg_EXCLUDE_FROM_ALL}
    RUNTIME_OUTPUT_DIRECTORY ${subjects}
    LIBRARY_OUTPUT_DIRECTORY ${subjects}
    BUILD_RPATH ${subjects})
  # A precompiled header serves only the flags that it was compiled with.
  if(arg_SOURCES AND arg_LIBRARIES MATCHES "subject_main|gtest|gmock" AND NOT arg_OPTIONS)
    target_precompile_headers(${name} REUSE_FROM subject_headers)
  endif()
  if(arg_SCORED)
    leakgate_name_test(${name} test)
    add_test(NAME ${test} COMMAND Python3::Interpreter
      ${PROJECT_SOURCE_DIR}/tests/product/conformance/score $<TARGET_FILE:${name}>)
  endif()
endfunction()

# leakgate_add_python_tests(NAME... [NEEDS module])
# Runs each test_NAME.py of the current folder with unittest. They can import from support/.
function(leakgate_add_python_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" NEEDS "")
  set(python ${Python3_EXECUTABLE})
  if(arg_NEEDS)
    # The first Python on the path need not be the one that the distribution's packages go with.
    execute_process(COMMAND ${python} -c "import ${arg_NEEDS}" RESULT_VARIABLE missing ERROR_QUIET)
    if(missing)
      set(python /usr/bin/python3)
    endif()
  endif()
  set(environment
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
    LEAKGATE_TREE=${PROJECT_BINARY_DIR}
    CMAKE=${CMAKE_COMMAND}
    CTEST=${CMAKE_CTEST_COMMAND}
    CXX=${CMAKE_CXX_COMPILER})
  foreach(name IN LISTS arg_UNPARSED_ARGUMENTS)
    leakgate_name_test(${name} test)
    add_test(NAME ${test} COMMAND ${python} -B -m unittest -v test_${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${test} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
  endforeach()
endfunction()
