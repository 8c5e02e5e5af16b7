leakgate_add_test(symbols_test
  SOURCES
    symbolizer_test.cpp
  LIBRARIES leakgate_symbols leakgate_model)
target_compile_definitions(symbols_test PRIVATE SUBJECT_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/subject.cpp")
