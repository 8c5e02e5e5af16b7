# The gate as users meet it: the command, CTest and real compilers.
leakgate_add_subject(entangled_test SOURCES entangled_test.cpp LIBRARIES subject_main leakgate)

leakgate_add_python_tests(commands reproduce shapes story NEEDS jsonschema)
