# GoogleTest's and gMock's own tests. Left out: programs that a script drives and that fail on
# purpose, and those whose main checks the listeners, the environments or the number of runs.
add_library(googletest_settings INTERFACE)
target_include_directories(googletest_settings INTERFACE
  ${GOOGLETEST_SOURCE}/googletest ${GOOGLETEST_SOURCE}/googlemock)
target_compile_options(googletest_settings INTERFACE -O0)

# Each argument is one program: its source files, less `.cc`, joined by `+`.
function(add_framework_tests suite)
  foreach(program IN LISTS ARGN)
    string(REPLACE "+" ";" files ${program})
    list(GET files 0 name)
    list(TRANSFORM files REPLACE ".+" "${GOOGLETEST_SOURCE}/${suite}/test/\\0.cc")
    add_program(${suite} ${name} SOURCES ${files} LIBRARIES googletest_settings)
  endforeach()
endfunction()

add_framework_tests(googletest
  googletest-death-test-test
  googletest-filepath-test
  googletest-message-test
  googletest-options-test
  googletest-param-test-test+googletest-param-test2-test
  googletest-port-test
  googletest-printers-test
  googletest-test-part-test
  gtest-typed-test_test+gtest-typed-test2_test
  gtest_pred_impl_unittest
  gtest_prod_test+production
  gtest_skip_test
  gtest_unittest)

add_framework_tests(googlemock
  gmock-actions_test
  gmock-cardinalities_test
  gmock-function-mocker_test
  gmock-internal-utils_test
  gmock-matchers-arithmetic_test
  gmock-matchers-comparisons_test
  gmock-matchers-containers_test
  gmock-matchers-misc_test
  gmock-more-actions_test
  gmock-nice-strict_test
  gmock-spec-builders_test
  gmock_ex_test
  gmock_link_test+gmock_link2_test
  gmock_test)
