find_source(leveldb leveldb)
find_package(benchmark CONFIG REQUIRED)

set(HAVE_FDATASYNC ON)
set(HAVE_O_CLOEXEC ON)
configure_file(${leveldb}/port/port_config.h.in leveldb/port/port_config.h)

file(GLOB sources ${leveldb}/db/*.cc ${leveldb}/table/*.cc ${leveldb}/util/*.cc
  ${leveldb}/helpers/memenv/*.cc ${leveldb}/issues/*.cc)
list(FILTER sources EXCLUDE REGEX "(windows[a-z_]*|leveldbutil)\\.cc$")
set(tests ${sources})
list(FILTER tests INCLUDE REGEX "_test\\.cc$")
list(REMOVE_ITEM sources ${tests})

add_library(leveldb_settings INTERFACE)
target_include_directories(leveldb_settings INTERFACE
  ${leveldb} ${leveldb}/include ${CMAKE_BINARY_DIR}/leveldb)
target_compile_definitions(leveldb_settings INTERFACE LEVELDB_PLATFORM_POSIX=1)
add_library(leveldb STATIC ${sources})
target_link_libraries(leveldb PUBLIC leveldb_settings benchmark::benchmark)

foreach(test IN LISTS tests)
  get_filename_component(name ${test} NAME_WE)
  add_program(leveldb ${name} SOURCES ${test} LIBRARIES leveldb)
endforeach()

# ci/real-suites writes this copy of one file, less one `delete`. It stands in for the archive's.
if(leakgate_DIR AND EXISTS ${CMAKE_BINARY_DIR}/planted/table_builder.cc)
  add_library(planted_leak OBJECT ${CMAKE_BINARY_DIR}/planted/table_builder.cc)
  target_link_libraries(planted_leak PRIVATE leveldb_settings)
  foreach(name table_test recovery_test)
    link_with_checker(leakgate planted ${name} "planted_leak;leveldb.${name}")
  endforeach()
endif()
