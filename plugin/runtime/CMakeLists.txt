find_package(Boost CONFIG REQUIRED)

# Everything but the hooks, so that tests can link it without replacing their own allocator.
leakgate_add_layer(leakgate_runtime OBJECT
  base/fault.cpp
  base/pages.cpp
  heap/accounting.cpp
  heap/block_table.cpp
  heap/budget.cpp
  heap/declared_roots.cpp
  heap/descriptors.cpp
  heap/epochs.cpp
  heap/origin.cpp
  heap/own_blocks.cpp
  heap/passing_stacks.cpp
  heap/program_mappings.cpp
  heap/proven_stacks.cpp
  heap/quarantine.cpp
  heap/small_heap.cpp
  heap/snapshot.cpp
  heap/spans.cpp
  heap/stack_counts.cpp
  heap/stack_depot.cpp
  heap/tally.cpp
  heap/trace_cache.cpp
  process/dynamic_section.cpp
  process/eh_frame.cpp
  process/elf_image.cpp
  process/footprint.cpp
  process/glibc.cpp
  process/heap_placement.cpp
  process/main_arena.cpp
  process/memory_map.cpp
  process/modules.cpp
  process/portable_unwinder.cpp
  process/registers.cpp
  process/rule_cache.cpp
  process/safepoint.cpp
  process/system_unwinder.cpp
  process/tasks.cpp
  process/threads.cpp
  process/traced_registers.cpp
  scan/container_layouts.cpp
  scan/kernel_pointers.cpp
  scan/marker.cpp
  scan/memory_reader.cpp
  scan/open_streams.cpp
  scan/roots.cpp
  scan/scan.cpp
  scan/spare_storage.cpp
  scan/stop_signal.cpp
  scan/stopped_world.cpp
  scan/sweep.cpp
  scan/vector_registers.cpp
  scan/written_pages.cpp
)
target_link_libraries(leakgate_runtime PRIVATE Boost::headers)

leakgate_add_layer(leakgate_hooks OBJECT
  hooks/allocation.cpp
  hooks/allocator_statistics.cpp
  hooks/annotations.cpp
  hooks/blocking_calls.cpp
  hooks/bootstrap_arena.cpp
  hooks/descriptors.cpp
  hooks/fork.cpp
  hooks/lifetime.cpp
  hooks/main.cpp
  hooks/malloc.cpp
  hooks/mappings.cpp
  hooks/new_delete.cpp
  hooks/pool_switches.cpp
  hooks/reallocation.cpp
  hooks/rebinding.cpp
  hooks/side_doors.cpp
  hooks/start.cpp
  hooks/string_copies.cpp
  hooks/strtok.cpp
  hooks/threads.cpp
)

# In every build type: an unoptimised hook is slow, and its frames keep dead pointers. Calls bind at
# load time, so that none enters the loader while threads are stopped.
foreach(target leakgate_runtime leakgate_hooks)
  target_compile_options(${target} PRIVATE -O2 -fno-lto -fno-plt -fasynchronous-unwind-tables)
endforeach()
