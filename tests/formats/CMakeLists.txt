find_package(ZLIB REQUIRED)

leakgate_add_test(formats_test
  SOURCES
    console/failure_text_test.cpp
    dumps/dump_reader_test.cpp
    inputs/suppression_reader_test.cpp
    io/atomic_file_test.cpp
    io/text_file_test.cpp
    io/this_process_test.cpp
    stored/baseline_file_test.cpp
    stored/report_writer_test.cpp
  LIBRARIES leakgate_gate_formats leakgate_dumps ZLIB::ZLIB)
target_compile_definitions(formats_test PRIVATE
  SAMPLES="${PROJECT_SOURCE_DIR}/tests/product/fuzz/seeds/dump")
