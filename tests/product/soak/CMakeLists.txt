# Optimised code keeps pointers in registers alone, which is the hard case.
leakgate_add_subject(soak_plugin TYPE MODULE SOURCES plugin.cpp OPTIONS -O2)
leakgate_add_subject(soak SOURCES crowd.cpp soak.cpp LIBRARIES leakgate::gtest ${CMAKE_DL_LIBS}
  OPTIONS -O2 DEFINITIONS LEAKGATE_SOAK_PLUGIN="$<TARGET_FILE:soak_plugin>")
add_dependencies(soak soak_plugin)

add_test(NAME product.soak COMMAND soak 300 8 1)
set_tests_properties(product.soak PROPERTIES TIMEOUT 300)

# Only ci/soak runs these: one service under leakgate, and under AddressSanitizer to compare with.
leakgate_add_subject(service EXCLUDE_FROM_ALL SOURCES service.cpp service_test.cpp
  LIBRARIES leakgate::gtest_main OPTIONS -O2)
leakgate_add_subject(service_with_asan EXCLUDE_FROM_ALL
  SOURCES service.cpp service_test.cpp ../benchmarks/lsan_listener.cpp
  LIBRARIES GTest::gtest_main -fsanitize=address OPTIONS -O2 -fsanitize=address)
