leakgate_add_test(runtime_test
  SOURCES
    base/mapped_vector_test.cpp
    blocks/block_table_test.cpp
    blocks/small_heap_test.cpp
    handles/mappings_test.cpp
    process/memory_reader_test.cpp
    scan/marker_test.cpp
    scan/roots_test.cpp
    unwind/stack_depot_test.cpp
    unwind/stack_predictor_test.cpp
    ${PROJECT_SOURCE_DIR}/plugin/jvm/absent/upcalls.cpp
  LIBRARIES leakgate_runtime rapidcheck ${CMAKE_DL_LIBS}
  SUBJECTS holding_plugin)

# The runtime calls nothing that allocates, and the library exports no name of its own.
add_test(NAME runtime.symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-symbols
  $<TARGET_FILE:leakgate> $<TARGET_OBJECTS:leakgate_runtime> $<TARGET_OBJECTS:leakgate_hooks>
  COMMAND_EXPAND_LISTS)

add_subdirectory(scenarios)
add_subdirectory(transparency)
