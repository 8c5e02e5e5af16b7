leakgate_add_layer(leakgate_symbols STATIC
  build_name.cpp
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
leakgate_compile_together(leakgate_symbols)
target_link_libraries(leakgate_symbols PRIVATE leakgate::libdw_headers ${CMAKE_DL_LIBS})

if(LEAKGATE_BUILD_COMMAND)
  # From a dump's map list to the files that name its addresses.
  leakgate_add_layer(leakgate_dump_symbols STATIC
    dump_frames.cpp
    module_search.cpp
    zip_archive.cpp)
  leakgate_compile_together(leakgate_dump_symbols)
  target_link_libraries(leakgate_dump_symbols PUBLIC leakgate_symbols leakgate_model)
endif()
