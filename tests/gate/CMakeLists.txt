# The gate as users meet it: the command, CTest and real compilers. These share the packaging
# tests' helpers.

# The first Python on the path need not be the one that the distribution's packages go with.
execute_process(COMMAND python3 -c "import jsonschema" RESULT_VARIABLE lacks_jsonschema ERROR_QUIET)
set(python python3)
if(lacks_jsonschema)
  set(python /usr/bin/python3)
endif()

add_executable(entangled_test entangled_test.cpp)
leakgate_configure_target(entangled_test)
target_compile_options(entangled_test PRIVATE -O0 -g)
target_link_libraries(entangled_test PRIVATE subject_main leakgate)

set(environment
  LEAKGATE_TREE=${PROJECT_BINARY_DIR}
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/packaging
  CMAKE=${CMAKE_COMMAND}
  CTEST=${CMAKE_CTEST_COMMAND}
  CXX=${CMAKE_CXX_COMPILER})
foreach(name commands reproduce shapes story)
  add_test(NAME gate.${name} COMMAND ${python} -B -m unittest -v test_${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(gate.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
endforeach()
