# Real test programs in subjects/, and tests that run them and read what they print.
find_package(absl CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(luajit REQUIRED IMPORTED_TARGET luajit)
set(checked subject_main leakgate)

leakgate_add_subject(allocators SCORED SOURCES subjects/allocators.cpp LIBRARIES ${checked})
leakgate_add_subject(correct SCORED SOURCES subjects/correct.cpp LIBRARIES ${checked} fontconfig)
leakgate_add_subject(flat_tables SCORED SOURCES subjects/flat_tables.cpp
  LIBRARIES ${checked} absl::flat_hash_map absl::flat_hash_set)
leakgate_add_subject(holders SCORED SOURCES subjects/holders.cpp
  LIBRARIES ${checked} absl::leak_check tcmalloc)
leakgate_add_subject(holding_plugin TYPE SHARED SOURCES subjects/holding_plugin.cpp)
leakgate_add_subject(roots SCORED SOURCES subjects/roots.cpp LIBRARIES ${checked})
add_dependencies(roots holding_plugin)
leakgate_add_subject(loader SCORED SOURCES subjects/loader.cpp LIBRARIES ${checked})
add_dependencies(loader holding_plugin native_plugin)
leakgate_add_subject(stale_pointers SCORED SOURCES subjects/stale_pointers.cpp LIBRARIES ${checked})
target_include_directories(stale_pointers SYSTEM PRIVATE ${LEAKGATE_LIBDW_INCLUDE_DIR})
set_target_properties(stale_pointers PROPERTIES ENABLE_EXPORTS ON)

leakgate_add_subject(awkward SOURCES subjects/awkward.cpp LIBRARIES ${checked} PkgConfig::luajit)
leakgate_add_subject(heap SOURCES subjects/heap.cpp LIBRARIES ${checked} ${CMAKE_DL_LIBS})
leakgate_add_subject(long_suite SOURCES subjects/long_suite.cpp LIBRARIES ${checked})
leakgate_add_subject(not_position_independent LIBRARIES two_tests ${checked} -no-pie)
leakgate_add_subject(waiting SOURCES subjects/waiting.cpp LIBRARIES ${checked})

leakgate_add_subject(early_library TYPE MODULE SOURCES subjects/early_library.cpp OPTIONS -O2)
target_link_options(early_library PRIVATE LINKER:-z,initfirst)
leakgate_add_subject(wrapping_library TYPE MODULE SOURCES subjects/wrapping_library.cpp
  OPTIONS -fno-builtin)
leakgate_add_subject(embedding_library TYPE MODULE SOURCES subjects/wrapping_library.cpp
  OPTIONS -fno-builtin DEFINITIONS WITH_JEMALLOCS_NAMES)
leakgate_add_subject(libraries SOURCES subjects/libraries.cpp LIBRARIES ${checked})

# The shapes of frame that each compiler makes, at each level, with and without frame pointers.
foreach(compiler g++ clang++)
  foreach(level O0 O1 O2 O3)
    foreach(pointers omit no-omit)
      set(library ${subjects}/frames/${compiler}-${level}-${pointers}.so)
      add_custom_command(OUTPUT ${library} DEPENDS subjects/frame_shapes.cpp VERBATIM
        COMMAND ${CMAKE_COMMAND} -E make_directory ${subjects}/frames
        COMMAND ${compiler} -std=c++17 -${level} -f${pointers}-frame-pointer -g -shared -fPIC
          ${CMAKE_CURRENT_SOURCE_DIR}/subjects/frame_shapes.cpp -o ${library})
      list(APPEND frame_libraries ${library})
    endforeach()
  endforeach()
endforeach()
leakgate_add_subject(unwinding SOURCES subjects/unwinding.cpp ${frame_libraries}
  LIBRARIES ${checked} DEFINITIONS FRAMES="${subjects}/frames")

leakgate_add_subject(allocator_interfaces SOURCES subjects/allocator_interfaces.cpp
  LIBRARIES ${checked} ${CMAKE_DL_LIBS})
leakgate_add_subject(heap_bounds SOURCES subjects/heap_bounds.cpp LIBRARIES ${checked})
leakgate_add_test(heap_test SOURCES heap_test.cpp SUBJECTS allocator_interfaces heap_bounds)

leakgate_add_test(runtime_scenarios_test
  SOURCES
    blocks_test.cpp
    hooks_test.cpp
    scan_test.cpp
    stop_the_world_test.cpp
    unwind_test.cpp
  SUBJECTS awkward early_library heap libraries long_suite native_test not_position_independent
    roots stale_test unwinding waiting wrapping_library)
