leakgate_add_test(model_test
  SOURCES
    processes/growth_test.cpp
    processes/watch_test.cpp
    profiles/diff_test.cpp
    stacks/fingerprint_test.cpp
    stacks/frame_role_test.cpp
    stacks/pointer_graph_test.cpp
    stacks/user_stack_test.cpp
    values/byte_size_test.cpp
    values/fail_on_test.cpp
    values/function_name_test.cpp
    values/kind_test.cpp
    verdicts/baseline_test.cpp
    verdicts/baseline_update_test.cpp
    verdicts/merger_test.cpp
    verdicts/verdict_test.cpp
  LIBRARIES leakgate_model rapidcheck)
