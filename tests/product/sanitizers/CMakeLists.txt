# Checks beside AddressSanitizer and LeakSanitizer. ci/sanitizers does more, and instruments it all.
set(static $<IF:$<CXX_COMPILER_ID:GNU>,-static-libasan,-static-libsan>)
leakgate_add_subject(early_registry TYPE SHARED SOURCES early_registry.cpp)
leakgate_add_subject(instrumented_cases TYPE OBJECT SOURCES instrumented_test.cpp
  LIBRARIES GTest::gtest OPTIONS -O1 -fsanitize=address)
set(cases instrumented_cases early_registry -fsanitize=address)
leakgate_add_subject(instrumented LIBRARIES subject_main leakgate ${cases})
leakgate_add_subject(instrumented_static LIBRARIES subject_main leakgate ${cases} ${static})
leakgate_add_subject(instrumented_prebuilt LIBRARIES ${cases} GTest::gtest_main)
leakgate_add_subject(instrumented_prebuilt_static LIBRARIES ${cases} GTest::gtest_main ${static})
foreach(name address leak)
  leakgate_add_subject(native_with_${name}
    LIBRARIES native_cases subject_main leakgate -fsanitize=${name})
  add_dependencies(native_with_${name} native_plugin)
endforeach()

leakgate_add_python_tests(sanitizers)
