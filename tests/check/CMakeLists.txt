# The listener, as its users meet it: real test programs in subjects/, and what they print.
set(checked subject_main leakgate)

leakgate_add_subject(holding_library TYPE SHARED SOURCES subjects/holding_library.cpp)
leakgate_add_subject(at_exit SOURCES subjects/at_exit.cpp
  LIBRARIES leakgate GTest::gmock holding_library)
leakgate_add_subject(explained SOURCES subjects/explained.cpp LIBRARIES ${checked})
leakgate_add_subject(out_of_memory SOURCES subjects/out_of_memory.cpp LIBRARIES ${checked})
leakgate_add_subject(out_of_memory_release SOURCES subjects/out_of_memory_release.cpp
  LIBRARIES ${checked} OPTIONS -O2 -g0)
leakgate_add_subject(listening SOURCES subjects/listening.cpp LIBRARIES leakgate::gtest)

# Each is compiled once for the subjects that differ only in how they are linked.
leakgate_add_subject(two_tests TYPE OBJECT SOURCES subjects/two_tests.cpp LIBRARIES GTest::gtest)
leakgate_add_subject(sanitized_tests TYPE OBJECT SOURCES subjects/sanitized.cpp
  LIBRARIES GTest::gtest)

leakgate_add_subject(automatic LIBRARIES two_tests leakgate::gtest_auto GTest::gtest_main)
leakgate_add_subject(hooked LIBRARIES two_tests ${checked})
leakgate_add_subject(linked_statically LIBRARIES two_tests subject_main leakgate_static_stub -static)
leakgate_add_subject(with_thread LIBRARIES two_tests ${checked} -fsanitize=thread)
leakgate_add_subject(sanitized LIBRARIES sanitized_tests ${checked})
leakgate_add_subject(sanitized_with_address LIBRARIES sanitized_tests ${checked} -fsanitize=address)

# The library exports none of its own functions.
leakgate_add_subject(storage_frames TYPE OBJECT
  SOURCES ${PROJECT_SOURCE_DIR}/plugin/check/inspect/storage_frames.cpp LIBRARIES leakgate_model)
target_link_libraries(storage_frames INTERFACE leakgate_model)

leakgate_add_test(check_test
  SOURCES
    bare_c_library_test.cpp
    explain_test.cpp
    installation_test.cpp
    last_check_test.cpp
    listener_test.cpp
    lsan_test.cpp
    oom_statement_test.cpp
    refusal_test.cpp
    storage_frames_test.cpp
  LIBRARIES storage_frames
  SUBJECTS at_exit automatic awkward embedding_library hooked leakgate_command linked_statically
    listening native_test sanitized sanitized_with_address with_thread
    explained kinds_scenarios out_of_memory out_of_memory_release why_test)
target_compile_definitions(check_test PRIVATE COMMAND="$<TARGET_FILE:leakgate_command>")

add_subdirectory(kinds)
