# The runs of the whole product, which the scripts in ci/ drive at length. What is added here is
# their quick part. benchmarks/, conformance/, real_suites/ and zoo/ are projects of their own.
leakgate_add_subject(native_plugin TYPE SHARED SOURCES conformance/native_plugin.cpp OPTIONS -O2)
leakgate_add_subject(why_test SCORED SOURCES conformance/clues_test.cpp conformance/why_test.cpp
  LIBRARIES subject_main leakgate)
leakgate_add_subject(native_cases TYPE OBJECT SOURCES conformance/native_test.cpp
  LIBRARIES GTest::gmock OPTIONS -O2)
leakgate_add_subject(native_test SCORED LIBRARIES native_cases subject_main leakgate)
add_dependencies(native_test native_plugin)
leakgate_add_subject(stale_cases TYPE OBJECT
  SOURCES conformance/containers_test.cpp conformance/stale_test.cpp LIBRARIES GTest::gmock)
leakgate_add_subject(stale_test SCORED LIBRARIES stale_cases subject_main leakgate)

leakgate_add_subject(prebuilt_native_test LIBRARIES native_cases GTest::gmock_main)
add_dependencies(prebuilt_native_test native_plugin)
# Its operator new is its own, and calls the preloaded malloc.
leakgate_add_subject(prebuilt_stale_test LIBRARIES stale_cases GTest::gmock_main -static-libstdc++)
foreach(program prebuilt_native_test prebuilt_stale_test)
  add_test(NAME product.${program}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/conformance/score
      $<TARGET_FILE:leakgate_command> test -- $<TARGET_FILE:${program}>)
endforeach()

leakgate_add_subject(split_test SCORED SOURCES conformance/split_test.cpp conformance/stale_test.cpp
  LIBRARIES subject_main leakgate OPTIONS -O2)
set_target_properties(split_test PROPERTIES CXX_STANDARD 20)
# The cases are too small to start the scan's shortcut by themselves.
foreach(cases native_test stale_test)
  add_test(NAME product.${cases}_with_shortcuts COMMAND Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/conformance/score --together $<TARGET_FILE:${cases}>)
  set_tests_properties(product.${cases}_with_shortcuts PROPERTIES
    ENVIRONMENT "LEAKGATE_DEBUG_SHORTCUTS=1")
endforeach()

add_subdirectory(fuzz)
add_subdirectory(generated)
add_subdirectory(sanitizers)
add_subdirectory(soak)
