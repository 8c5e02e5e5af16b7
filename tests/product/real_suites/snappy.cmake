find_source(snappy snappy)

set(HAVE_SYS_UIO_H_01 1)
foreach(feature HAVE_BUILTIN_CTZ HAVE_BUILTIN_EXPECT HAVE_FUNC_MMAP HAVE_FUNC_SYSCONF
    HAVE_SYS_MMAN_H HAVE_SYS_RESOURCE_H HAVE_SYS_TIME_H HAVE_SYS_UIO_H HAVE_UNISTD_H)
  set(${feature} 1)
endforeach()
foreach(part MAJOR MINOR PATCH)
  set(PROJECT_VERSION_${part} 1)
endforeach()
configure_file(${snappy}/cmake/config.h.in snappy/config.h)
configure_file(${snappy}/snappy-stubs-public.h.in snappy/snappy-stubs-public.h)

file(GLOB sources ${snappy}/snappy.cc ${snappy}/snappy-*.cc ${snappy}/snappy_test_data.cc)
add_library(snappy STATIC ${sources})
target_include_directories(snappy PUBLIC ${snappy} ${CMAKE_BINARY_DIR}/snappy)
target_compile_definitions(snappy PUBLIC HAVE_CONFIG_H)

add_program(snappy snappy_unittest SOURCES ${snappy}/snappy_unittest.cc LIBRARIES snappy)
