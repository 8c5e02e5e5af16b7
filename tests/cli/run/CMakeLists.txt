# `leakgate run` on real processes. The first two know nothing of leakgate but its annotations.
leakgate_add_subject(run_endings SOURCES endings.cpp LIBRARIES Threads::Threads)
leakgate_add_subject(run_heap_shapes SOURCES heap_shapes.cpp LIBRARIES Threads::Threads)
leakgate_add_subject(run_with_listener SOURCES with_listener.cpp LIBRARIES leakgate::gtest_main)

# `leakgate test` and the option `children`: one set of cases, linked in five ways.
leakgate_add_subject(prebuilt_cases TYPE OBJECT SOURCES prebuilt_cases.cpp LIBRARIES GTest::gtest)
leakgate_add_subject(prebuilt LIBRARIES prebuilt_cases GTest::gtest_main)
leakgate_add_subject(prebuilt_stripped LIBRARIES prebuilt_cases GTest::gtest_main -s)
leakgate_add_subject(prebuilt_two_runs SOURCES two_runs_main.cpp LIBRARIES prebuilt_cases GTest::gtest)
leakgate_add_subject(prebuilt_linked LIBRARIES prebuilt_cases subject_main leakgate)
leakgate_add_subject(prebuilt_automatic
  LIBRARIES prebuilt_cases leakgate::gtest_auto GTest::gtest_main)

leakgate_add_python_tests(children prebuilt programs snapshots verdicts)
