# Real consumers of the package, built outside the checkout.
leakgate_add_python_tests(find_package subproject without_cmake)
