find_package(Threads REQUIRED)

# What every command shares.
leakgate_add_layer(leakgate_cli STATIC
  output.cpp
  parser.cpp
  progress.cpp
  views/dump_loader.cpp)
target_link_libraries(leakgate_cli PUBLIC leakgate_formats leakgate_dumps
  PRIVATE leakgate_dump_symbols leakgate_fmt CLI11::CLI11 Threads::Threads)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(tracing attach/tracee.cpp attach/tracing.cpp attach/target_memory.cpp)
else()
  set(tracing attach/tracing_absent.cpp)
endif()
add_executable(leakgate_command
  attach/agent_link.cpp
  attach/attach_command.cpp
  attach/jvm_entry.cpp
  attach/results.cpp
  attach/shielded.cpp
  attach/target.cpp
  ${tracing}
  child_process.cpp
  commands.cpp
  gate/baseline_command.cpp
  gate/ctest_run.cpp
  gate/gate_command.cpp
  main.cpp
  proc/proc_files.cpp
  report_files.cpp
  run/ctest_tests.cpp
  run/other_frameworks.cpp
  run/preloading_command.cpp
  run/run_command.cpp
  run/run_environment.cpp
  run/run_outcome.cpp
  run/run_process.cpp
  run/run_target.cpp
  run/test_command.cpp
  views/diff_command.cpp
  views/profile_loader.cpp
  views/report_command.cpp
  views/top_command.cpp
  views/view_output.cpp
  watch/direct_buffers.cpp
  watch/java_heap_size.cpp
  watch/jvm_sampler.cpp
  watch/perf_counters.cpp
  watch/watch_command.cpp
  watch/watcher.cpp
)
leakgate_configure_target(leakgate_command)
leakgate_compile_together(leakgate_command BY_FOLDER)
target_link_libraries(leakgate_command PRIVATE
  leakgate_cli
  leakgate_fmt
  leakgate_gate_formats
  leakgate_symbols
  leakgate_views
  leakgate_watch_writers
)
set_target_properties(leakgate_command PROPERTIES
  OUTPUT_NAME leakgate
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# `run` finds the library relative to the command, in the build tree and when installed.
add_dependencies(leakgate_command leakgate leakgate_agent)
file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(run/run_environment.cpp PROPERTIES
  COMPILE_DEFINITIONS LEAKGATE_LIBRARY_FOLDER="${library_folder}")
