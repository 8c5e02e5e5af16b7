# The runs of the whole product, which the scripts in ci/ drive at length. What is added here is
# their quick part. benchmarks/, conformance/, real_suites/ and zoo/ are projects of their own.
leakgate_add_subject(native_plugin TYPE SHARED SOURCES conformance/native_plugin.cpp OPTIONS -O2)
leakgate_add_subject(native_test SCORED SOURCES conformance/native_test.cpp
  LIBRARIES subject_main leakgate OPTIONS -O2)
add_dependencies(native_test native_plugin)
leakgate_add_subject(stale_test SCORED
  SOURCES conformance/containers_test.cpp conformance/stale_test.cpp
  LIBRARIES subject_main leakgate)

add_subdirectory(fuzz)
add_subdirectory(soak)
