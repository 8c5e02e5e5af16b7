leakgate_add_test(runtime_test
  SOURCES
    heap_test.cpp
    mapped_vector_test.cpp
    scan_test.cpp
    ${PROJECT_SOURCE_DIR}/plugin/jvm/absent/upcalls.cpp
  LIBRARIES leakgate_runtime leakgate_model rapidcheck)

# The no-allocation fence, and what the library shows of itself.
add_test(NAME runtime_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-symbols
  $<TARGET_FILE:leakgate> $<TARGET_OBJECTS:leakgate_runtime> $<TARGET_OBJECTS:leakgate_hooks>
  COMMAND_EXPAND_LISTS)
