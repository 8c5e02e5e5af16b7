# Everything but the hooks, so that tests can link it without replacing their own allocator.
leakgate_add_layer(leakgate_runtime OBJECT
  accounting/accounting.cpp
  accounting/budget.cpp
  accounting/footprint.cpp
  accounting/snapshot.cpp
  accounting/stack_counts.cpp
  accounting/tally.cpp
  base/pages.cpp
  blocks/address_review.cpp
  blocks/altered_pages.cpp
  blocks/block_table.cpp
  blocks/epochs.cpp
  blocks/heap_placement.cpp
  blocks/large_heap.cpp
  blocks/origin.cpp
  blocks/own_blocks.cpp
  blocks/quarantine.cpp
  blocks/small_heap.cpp
  blocks/spans.cpp
  core/fault.cpp
  handles/descriptors.cpp
  handles/mappings.cpp
  history/exceptions.cpp
  history/freed_blocks.cpp
  history/last_holders.cpp
  platform/dynamic_section.cpp
  platform/elf_image.cpp
  platform/glibc.cpp
  platform/glibc_module_list.cpp
  platform/local_symbols.cpp
  process/heap_pages.cpp
  process/memory_map.cpp
  process/memory_reader.cpp
  process/modules.cpp
  process/safepoint.cpp
  process/sanitizer.cpp
  process/signal_stacks.cpp
  process/tasks.cpp
  process/threads.cpp
  process/touched_pages.cpp
  process/unpacked_libraries.cpp
  recorder/recorder.cpp
  recorder/stack_collection.cpp
  scan/bookkeeping.cpp
  scan/container_layouts.cpp
  scan/declared_roots.cpp
  scan/hidden_pointers.cpp
  scan/kernel_pointers.cpp
  scan/likely_paths.cpp
  scan/marker.cpp
  scan/roots.cpp
  scan/sanitizer_stacks.cpp
  scan/scan.cpp
  scan/search.cpp
  scan/spare_storage.cpp
  scan/storage_kinds.cpp
  scan/sweep.cpp
  scan/trace.cpp
  stop_the_world/stop_signal.cpp
  stop_the_world/stopped_world.cpp
  stop_the_world/traced_registers.cpp
  unwind/caller_frames.cpp
  unwind/eh_frame.cpp
  unwind/fast_unwinder.cpp
  unwind/portable_unwinder.cpp
  unwind/rule_cache.cpp
  unwind/stack_depot.cpp
  unwind/stack_predictor.cpp
  unwind/system_unwinder.cpp
)
target_link_libraries(leakgate_runtime PRIVATE Boost::headers)

leakgate_add_layer(leakgate_hooks OBJECT
  hooks/address_sanitizer.cpp
  hooks/allocation.cpp
  hooks/allocator.cpp
  hooks/allocator_interfaces.cpp
  hooks/allocator_rebinding.cpp
  hooks/allocator_statistics.cpp
  hooks/annotations.cpp
  hooks/blocking_calls.cpp
  hooks/bootstrap_arena.cpp
  hooks/descriptors.cpp
  hooks/environment.cpp
  hooks/fork.cpp
  hooks/leak_sanitizer.cpp
  hooks/lifetime.cpp
  hooks/main.cpp
  hooks/malloc.cpp
  hooks/mappings.cpp
  hooks/new_delete.cpp
  hooks/page_attributes.cpp
  hooks/reallocation.cpp
  hooks/sanitizer_calls.cpp
  hooks/sanitizer_start.cpp
  hooks/start.cpp
  hooks/string_copies.cpp
  hooks/strtok.cpp
  hooks/symbol_rebinding.cpp
  hooks/threads.cpp
  hooks/unwinder_rebinding.cpp
  hooks/write_observer.cpp
)

# In every build type: an unoptimised hook is slow, and its frames keep stale pointers. Calls bind
# at load time, so that none enters the loader while threads are stopped.
foreach(target leakgate_runtime leakgate_hooks)
  target_compile_options(${target} PRIVATE
    -O2 -foptimize-sibling-calls -fno-lto -fno-plt -fasynchronous-unwind-tables)
endforeach()
