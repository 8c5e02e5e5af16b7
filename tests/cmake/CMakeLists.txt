# Real consumers of the package, built outside the checkout.
leakgate_add_python_tests(dependencies find_package legs subproject without_cmake)
# It builds the library again, so it should start first.
set_tests_properties(cmake.subproject PROPERTIES COST 1000)
