add_library(soak_plugin MODULE plugin.cpp)
leakgate_configure_target(soak_plugin)

add_executable(soak crowd.cpp soak.cpp)
leakgate_configure_target(soak)
target_include_directories(soak PRIVATE ${PROJECT_SOURCE_DIR}/tests)
# Optimised code keeps pointers in registers alone, which is the hard case.
target_compile_options(soak PRIVATE -O2)
target_compile_definitions(soak PRIVATE LEAKGATE_SOAK_PLUGIN="$<TARGET_FILE:soak_plugin>")
target_link_libraries(soak PRIVATE leakgate::gtest ${CMAKE_DL_LIBS})
add_dependencies(soak soak_plugin)

# The same service under leakgate, and under AddressSanitizer for ci/soak to compare with.
add_executable(service service.cpp service_test.cpp)
target_link_libraries(service PRIVATE leakgate::gtest_main)
add_executable(service_with_asan EXCLUDE_FROM_ALL
  service.cpp service_test.cpp ../benchmarks/lsan_listener.cpp)
target_compile_options(service_with_asan PRIVATE -fsanitize=address)
target_link_libraries(service_with_asan PRIVATE GTest::gtest_main -fsanitize=address)
foreach(target service service_with_asan)
  leakgate_configure_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
endforeach()

# ci/soak runs it at length.
add_test(NAME soak COMMAND soak 300 8 1)
set_tests_properties(soak PROPERTIES TIMEOUT 300)
