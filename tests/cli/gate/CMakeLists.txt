# The gate as users meet it: the command, CTest and real compilers.
leakgate_add_subject(entangled_test SOURCES entangled_test.cpp LIBRARIES subject_main leakgate)
leakgate_add_subject(changing_test SOURCES changing_test.cpp LIBRARIES subject_main leakgate)
leakgate_add_subject(unpacking_test SOURCES unpacking_test.cpp
  LIBRARIES subject_main leakgate ${CMAKE_DL_LIBS})

leakgate_add_python_tests(causes changes commands large_baseline libraries reproduce shapes story
  NEEDS jsonschema)
leakgate_add_python_tests(templates NEEDS yaml)
