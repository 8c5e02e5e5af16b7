# Only libdw's headers: the library is loaded on first use, and may be absent at run time.
find_path(LEAKGATE_LIBDW_INCLUDE_DIR elfutils/libdw.h)
if(NOT LEAKGATE_LIBDW_INCLUDE_DIR)
  message(FATAL_ERROR "leakgate needs elfutils/libdw.h: install libdw-dev or elfutils-devel")
endif()

leakgate_add_layer(leakgate_symbols STATIC
  debug_file_search.cpp
  demangle.cpp
  dwarf_classes.cpp
  dwarf_file.cpp
  dwarf_names.cpp
  elf_file.cpp
  libdw.cpp
  mapped_file.cpp
  symbol_table.cpp
  symbolizer.cpp)
target_include_directories(leakgate_symbols SYSTEM PRIVATE ${LEAKGATE_LIBDW_INCLUDE_DIR})
leakgate_compile_together(leakgate_symbols)
target_link_libraries(leakgate_symbols PRIVATE ${CMAKE_DL_LIBS})

if(LEAKGATE_BUILD_COMMAND)
  # From a dump's map list to the files that name its addresses.
  leakgate_add_layer(leakgate_dump_symbols STATIC
    dump_frames.cpp
    module_search.cpp
    zip_archive.cpp)
  leakgate_compile_together(leakgate_dump_symbols)
  target_link_libraries(leakgate_dump_symbols PUBLIC leakgate_symbols leakgate_model)
endif()
