leakgate_add_layer(leakgate_model STATIC
  harnesses/boost_test.cpp
  harnesses/catch2.cpp
  harnesses/doctest.cpp
  harnesses/googletest.cpp
  harnesses/harness.cpp
  harnesses/junit.cpp
  harnesses/prebuilt_googletest.cpp
  harnesses/rerun.cpp
  harnesses/whole_program.cpp
  processes/growth.cpp
  processes/jvm_growth.cpp
  processes/watch.cpp
  stacks/cause.cpp
  stacks/fingerprint.cpp
  stacks/frame_role.cpp
  stacks/pointer_graph.cpp
  stacks/test_names.cpp
  stacks/user_stack.cpp
  suppressions/suppression.cpp
  suppressions/valgrind_match.cpp
  values/byte_size.cpp
  values/fail_on.cpp
  values/function_name.cpp
  values/kind.cpp
  verdicts/baseline.cpp
  verdicts/baseline_update.cpp
  verdicts/matching.cpp
  verdicts/merger.cpp
  verdicts/other_builds.cpp
  verdicts/renames.cpp
  verdicts/reproduction.cpp
  verdicts/scope_id.cpp
  verdicts/summary.cpp
  verdicts/verdict.cpp
)

# What only the command's views need.
if(LEAKGATE_BUILD_COMMAND)
  target_sources(leakgate_model PRIVATE
    heaps/dominators.cpp
    heaps/heap_profile.cpp
    heaps/paths.cpp
    processes/process_ranking.cpp
    profiles/diff.cpp
    profiles/frame_label.cpp
    profiles/java_groups.cpp
    profiles/named_stacks.cpp
    profiles/profile.cpp
    profiles/run_profile.cpp
    profiles/stack_filter.cpp
    profiles/top.cpp
    values/java_class.cpp)
endif()
leakgate_compile_together(leakgate_model BY_FOLDER)
