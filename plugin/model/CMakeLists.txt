leakgate_add_layer(leakgate_model STATIC
  baseline.cpp
  baseline_update.cpp
  byte_size.cpp
  fail_on.cpp
  fingerprint.cpp
  frame_role.cpp
  function_name.cpp
  kind.cpp
  merger.cpp
  ownership.cpp
  processes/growth.cpp
  processes/watch.cpp
  reproduction.cpp
  summary.cpp
  suppression.cpp
  user_stack.cpp
  valgrind_match.cpp
  verdict.cpp
)

# What only the command's views need.
if(LEAKGATE_BUILD_COMMAND)
  target_sources(leakgate_model PRIVATE
    processes/process_ranking.cpp
    profiles/diff.cpp
    profiles/frame_label.cpp
    profiles/profile.cpp
    profiles/run_profile.cpp
    profiles/stack_filter.cpp
    profiles/top.cpp)
endif()
