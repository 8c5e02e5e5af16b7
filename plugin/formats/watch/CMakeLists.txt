leakgate_add_layer(leakgate_watch_writers STATIC
  data_writers.cpp
  advice.cpp
  plot_writer.cpp
  text_writer.cpp)
leakgate_compile_together(leakgate_watch_writers)
target_link_libraries(leakgate_watch_writers
  PUBLIC leakgate_views
  PRIVATE leakgate_fmt nlohmann_json::nlohmann_json pugixml::pugixml)
