# `leakgate run` on real processes. The first two know nothing of leakgate but its annotations.
leakgate_add_subject(run_endings SOURCES endings.cpp LIBRARIES Threads::Threads)
leakgate_add_subject(run_heap_shapes SOURCES heap_shapes.cpp LIBRARIES Threads::Threads)
leakgate_add_subject(run_with_listener SOURCES with_listener.cpp LIBRARIES leakgate::gtest_main)

leakgate_add_python_tests(programs snapshots verdicts)
