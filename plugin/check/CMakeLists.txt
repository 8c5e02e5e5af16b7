leakgate_add_layer(leakgate SHARED
  api/abi.cpp
  api/lsan_checks.cpp
  children/child_processes.cpp
  children/child_settings.cpp
  children/child_variables.cpp
  children/death_test.cpp
  explain/advice.cpp
  explain/block_types.cpp
  explain/contents.cpp
  explain/count_clue.cpp
  explain/exception_clue.cpp
  explain/exit_clue.cpp
  explain/explainer.cpp
  explain/last_holder_clue.cpp
  explain/ring_clue.cpp
  explain/shared_functions.cpp
  explain/source_text.cpp
  inspect/inspector.cpp
  inspect/jvm_support.cpp
  inspect/lost_blocks.cpp
  inspect/lsan_settings.cpp
  inspect/options.cpp
  inspect/process_arguments.cpp
  inspect/rescan.cpp
  inspect/scopes.cpp
  inspect/storage_frames.cpp
  inspect/storage_kinds.cpp
  kinds/containers.cpp
  kinds/descriptor_text.cpp
  kinds/evictions.cpp
  kinds/growth_tracker.cpp
  kinds/holder_chains.cpp
  kinds/holder_kinds.cpp
  kinds/left_mappings.cpp
  kinds/left_threads.cpp
  kinds/open_descriptors.cpp
  kinds/repeated_growth.cpp
  kinds/retained_blocks.cpp
  kinds/stack_totals.cpp
  kinds/variables.cpp
  names/stack_names.cpp
  prebuilt/event_stream.cpp
  prebuilt/googletest_objects.cpp
  prebuilt/runner_frames.cpp
  prebuilt/stream_adapter.cpp
  program/bad_free.cpp
  program/program_check.cpp
  program/program_events.cpp
  program/roomy_stack.cpp
  program/run_log.cpp
  program/selection.cpp
  program/snapshots.cpp
  session/early_exit.cpp
  session/last_check.cpp
  session/reporter.cpp
  session/scope_check.cpp
  session/self_test.cpp
  session/session.cpp
  statements/budget_statement.cpp
  statements/last_words.cpp
  statements/oom_statement.cpp
  statements/statement.cpp
)
leakgate_compile_together(leakgate BY_FOLDER)
target_link_libraries(leakgate PRIVATE
  leakgate_runtime leakgate_hooks leakgate_formats leakgate_symbols leakgate_fmt)
# Before glibc 2.34, these hold some of the functions that the hooks pass calls on to.
target_link_libraries(leakgate PRIVATE
  -Wl,--push-state,--no-as-needed,-lpthread,-ldl,-lrt,--pop-state)
# Bound at load time, and never unloaded: threads run through its hooks to the very end.
target_link_options(leakgate PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map
  LINKER:--hash-style=gnu,--gc-sections,--as-needed,-z,now,-z,nodelete)
set_target_properties(leakgate PROPERTIES
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

leakgate_add_layer(leakgate_static_stub STATIC api/static_stub.cpp)
set_target_properties(leakgate_static_stub PROPERTIES
  OUTPUT_NAME leakgate
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
