# The HTML report is one file, so its styles and scripts are compiled into the command.
set(script_files html/dom.js html/flame_graph.js html/lists.js html/main.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  html/page.html html/page.css ${script_files})
set(script "")
foreach(script_file IN LISTS script_files)
  file(READ ${script_file} part)
  string(APPEND script "${part}")
endforeach()
file(READ html/page.css style)
file(READ html/page.html page)
string(CONFIGURE "${page}" page @ONLY)
configure_file(html_page.cpp.in html_page.cpp @ONLY)

leakgate_add_layer(leakgate_views STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/html_page.cpp
  dot_writer.cpp
  folded_writer.cpp
  github_writer.cpp
  gitlab_writer.cpp
  html_writer.cpp
  java_wording.cpp
  json_writer.cpp
  junit_writer.cpp
  markdown_writer.cpp
  pprof_writer.cpp
  process_table.cpp
  sarif_writer.cpp
  source_tree.cpp
  text_writer.cpp
  top_writer.cpp
  view.cpp
  wording.cpp
  writers.cpp)
leakgate_compile_together(leakgate_views)
target_link_libraries(leakgate_views
  PUBLIC leakgate_formats
  PRIVATE leakgate_gate_formats leakgate_fmt nlohmann_json::nlohmann_json protozero::protozero
    pugixml::pugixml ZLIB::ZLIB)
