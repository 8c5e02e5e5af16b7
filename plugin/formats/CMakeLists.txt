leakgate_add_layer(leakgate_fmt STATIC io/fmt_library.cpp)
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(leakgate_fmt SYSTEM PUBLIC ${fmt_headers})
set(is_known NO)
# What the library must hold differs between versions. The others build more slowly, but they build.
if(EXISTS "${fmt_headers}/fmt/core.h")
  file(STRINGS "${fmt_headers}/fmt/core.h" is_known REGEX "^#define FMT_VERSION (9|10)01..$")
endif()
if(NOT is_known)
  target_compile_definitions(leakgate_fmt PUBLIC FMT_HEADER_ONLY)
endif()

# What libleakgate.so reads and writes. The command's own formats are in the subfolders.
leakgate_add_layer(leakgate_formats STATIC
  console/baseline_text.cpp
  console/causes.cpp
  console/failure_text.cpp
  console/finding_text.cpp
  inputs/run_processes.cpp
  inputs/suppression_reader.cpp
  io/atomic_file.cpp
  io/ctest_names.cpp
  io/printable.cpp
  io/run_setup.cpp
  io/text_file.cpp
  io/this_process.cpp
  io/utc_time.cpp
  stored/baseline_file.cpp
  stored/json_document.cpp
  stored/json_fields.cpp
  stored/report_json.cpp
  stored/report_reader.cpp
  stored/report_writer.cpp
)
leakgate_compile_together(leakgate_formats BY_FOLDER)
target_link_libraries(leakgate_formats
  PUBLIC leakgate_model
  PRIVATE leakgate_fmt nlohmann_json::nlohmann_json)

if(LEAKGATE_BUILD_COMMAND)
  add_subdirectory(dumps)
  add_subdirectory(views)
  add_subdirectory(watch)
  leakgate_add_layer(leakgate_gate_formats STATIC
    inputs/ctest_list.cpp
    inputs/ctest_log.cpp
    console/gate_text.cpp)
  target_link_libraries(leakgate_gate_formats
    PUBLIC leakgate_formats
    PRIVATE leakgate_fmt nlohmann_json::nlohmann_json)
endif()
