# The command on dumps that real allocators write, and on other processors' binaries.
leakgate_add_python_tests(allocators check_dumps foreign_binaries)
find_package(Java COMPONENTS Development)
if(Java_FOUND)
  leakgate_add_python_tests(java_heap)
endif()

# For ci/check-dumps.
leakgate_add_subject(count_suppressions SOURCES count_suppressions.cpp LIBRARIES leakgate_formats)
