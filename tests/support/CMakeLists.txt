# Precompiles GoogleTest's headers for the targets that are compiled with `debug_flag`.
function(leakgate_precompile_googletest name debug_flag)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  leakgate_configure_test_code(${name} ${debug_flag})
  target_link_libraries(${name} PRIVATE GTest::gmock)
  target_precompile_headers(${name} PRIVATE <gmock/gmock.h> <filesystem> <thread>)
endfunction()
leakgate_precompile_googletest(test_headers -g1)
leakgate_precompile_googletest(subject_headers -g)

add_library(leakgate_test_support STATIC process.cpp temporary_folder.cpp)
leakgate_configure_test_code(leakgate_test_support -g1)

# The main that installs the listener.
leakgate_add_subject(subject_main TYPE OBJECT SOURCES ../product/conformance/main.cpp
  LIBRARIES GTest::gmock)
target_link_libraries(subject_main INTERFACE GTest::gmock)
