# The tests of Abseil's containers and of its synchronization.
find_source(abseil abseil)
set(ABSL_PROPAGATE_CXX_STD ON)
set(BUILD_SHARED_LIBS OFF)
add_subdirectory(${abseil} abseil EXCLUDE_FROM_ALL)

add_library(abseil_support STATIC
  ${abseil}/absl/base/internal/exception_safety_testing.cc
  ${abseil}/absl/container/internal/hash_generator_testing.cc
  ${abseil}/absl/container/internal/test_instance_tracker.cc)
target_link_libraries(abseil_support PUBLIC GTest::gmock absl::any absl::btree absl::cord absl::flags
  absl::flat_hash_map absl::random_random absl::synchronization)

file(GLOB_RECURSE tests ${abseil}/absl/container/*_test.cc ${abseil}/absl/synchronization/*_test.cc)
# That program has a main of its own, and no GoogleTest.
list(FILTER tests EXCLUDE REGEX "lifetime_test")
foreach(test IN LISTS tests)
  get_filename_component(name ${test} NAME_WE)
  add_program(abseil ${name} SOURCES ${test} LIBRARIES abseil_support)
  # Optimising the containers' tests takes longer than building and running all the rest.
  if(test MATCHES "/container/")
    target_compile_options(abseil.${name} PRIVATE -O0)
  endif()
endforeach()
