find_package(Catch2 CONFIG REQUIRED)
find_package(doctest CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)

leakgate_add_subject(catch2_scenarios SOURCES scenarios.cpp
  LIBRARIES leakgate::catch2 Catch2::Catch2WithMain DEFINITIONS WITH_CATCH2)
leakgate_add_subject(doctest_scenarios SOURCES scenarios.cpp
  LIBRARIES leakgate::doctest doctest::doctest
  DEFINITIONS WITH_DOCTEST DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN)
leakgate_add_subject(boost_test_scenarios SOURCES scenarios.cpp
  LIBRARIES leakgate::boost_test Boost::unit_test_framework DEFINITIONS BOOST_TEST_MODULE=scenarios)

leakgate_add_python_tests(adapters discovery)
