# The opt-in kinds and the statement assertions. Each scenario's suite says whether it must fail.
leakgate_add_subject(kinds_plugin TYPE MODULE SOURCES plugin.cpp)
leakgate_add_subject(kinds_scenarios
  SOURCES
    budget_scenarios.cpp
    growth_scenarios.cpp
    handle_scenarios.cpp
    retained_scenarios.cpp
  LIBRARIES leakgate::gtest_main ${CMAKE_DL_LIBS}
  DEFINITIONS PLUGIN="$<TARGET_FILE:kinds_plugin>")
add_dependencies(kinds_scenarios kinds_plugin)

leakgate_add_python_tests(policy verdicts)
