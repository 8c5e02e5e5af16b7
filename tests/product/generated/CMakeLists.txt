# Programs whose truth is known. ci/soak runs many more seeds, also with Clang and libc++.
find_package(absl CONFIG REQUIRED)
leakgate_add_subject(generated SOURCES containers.cpp main.cpp memory_holders.cpp model.cpp
  LIBRARIES leakgate absl::flat_hash_map OPTIONS -O2 DEFINITIONS WITH_ABSEIL)
leakgate_compile_together(generated)
add_test(NAME product.generated COMMAND Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/score --checks 1500 $<TARGET_FILE:generated>)
