find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

leakgate_add_layer(leakgate_fmt STATIC fmt_library.cpp)
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(leakgate_fmt SYSTEM PUBLIC ${fmt_headers})
# What the library must hold differs between versions. The others build more slowly, but they build.
if(NOT fmt_VERSION MATCHES "^(9\\.1|10\\.1)\\.")
  target_compile_definitions(leakgate_fmt PUBLIC FMT_HEADER_ONLY)
endif()

# What libleakgate.so reads and writes. The command's own formats are in the subfolders.
leakgate_add_layer(leakgate_formats STATIC
  atomic_file.cpp
  printable.cpp
  baseline_file.cpp
  failure_text.cpp
  finding_text.cpp
  json_document.cpp
  json_fields.cpp
  report_json.cpp
  report_writer.cpp
  suppression_reader.cpp
  text_file.cpp
  this_process.cpp
  utc_time.cpp
)
target_link_libraries(leakgate_formats
  PUBLIC leakgate_model
  PRIVATE leakgate_fmt nlohmann_json::nlohmann_json)

if(LEAKGATE_BUILD_COMMAND)
  add_subdirectory(dumps)
  add_subdirectory(views)
  add_subdirectory(watch)
  leakgate_add_layer(leakgate_gate_formats STATIC
    ctest_log.cpp
    gate_text.cpp
    report_reader.cpp)
  target_link_libraries(leakgate_gate_formats
    PUBLIC leakgate_formats
    PRIVATE leakgate_fmt nlohmann_json::nlohmann_json)
endif()
