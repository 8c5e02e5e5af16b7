# Other tools' heap dumps and process captures. Only the command reads them.
leakgate_add_layer(leakgate_dumps STATIC
  aix_reader.cpp
  android_reader.cpp
  collapsed_reader.cpp
  dump_builder.cpp
  dump_reader.cpp
  gperftools_reader.cpp
  histogram_reader.cpp
  hprof_classes.cpp
  hprof_reader.cpp
  hprof_roots.cpp
  jemalloc_reader.cpp
  line_reader.cpp
  map_list.cpp
  nmt_reader.cpp
  process_capture.cpp
  ps_reader.cpp
  sampling.cpp
  stack_table.cpp
  svmon_reader.cpp
  symbol_section.cpp
  text_stream.cpp
  wrapped_stack.cpp)
leakgate_compile_together(leakgate_dumps)
target_link_libraries(leakgate_dumps PUBLIC leakgate_formats PRIVATE ZLIB::ZLIB)
