# Real test programs in subjects/, and tests that run them and read what they print and write.
set(subjects ${CMAKE_CURRENT_BINARY_DIR})
set(conformance ${PROJECT_SOURCE_DIR}/tests/conformance)

function(add_subject name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  leakgate_configure_target(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name} PRIVATE -O0 -g)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES BUILD_RPATH ${subjects})
endfunction()

# Compiled once for the subjects that differ only in how they are linked.
add_library(subject_main OBJECT ${conformance}/main.cpp)
add_library(two_tests OBJECT subjects/two_tests.cpp)
add_library(sanitized_tests OBJECT subjects/sanitized.cpp)
target_include_directories(sanitized_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
foreach(target subject_main two_tests sanitized_tests)
  leakgate_configure_target(${target})
  target_compile_options(${target} PRIVATE -O0 -g)
  target_link_libraries(${target} PUBLIC GTest::gmock)
endforeach()

find_package(absl CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(luajit REQUIRED IMPORTED_TARGET luajit)

# The subjects whose cases state their own right answers.
add_library(native_plugin SHARED ${conformance}/native_plugin.cpp)
add_subject(native_test SOURCES ${conformance}/native_test.cpp LIBRARIES subject_main leakgate)
target_compile_options(native_test PRIVATE -O2)
add_subject(stale_test SOURCES ${conformance}/stale_test.cpp ${conformance}/containers_test.cpp
  LIBRARIES subject_main leakgate)
add_subject(flat_tables SOURCES subjects/flat_tables.cpp
  LIBRARIES subject_main leakgate absl::flat_hash_map absl::flat_hash_set)
add_subject(heap SOURCES subjects/heap.cpp LIBRARIES subject_main leakgate ${CMAKE_DL_LIBS})
add_subject(roots SOURCES subjects/roots.cpp LIBRARIES subject_main leakgate)
add_subject(owners SOURCES subjects/owners.cpp
  LIBRARIES subject_main leakgate absl::leak_check tcmalloc)
add_subject(allocators SOURCES subjects/allocators.cpp LIBRARIES subject_main leakgate)
add_subject(dangling SOURCES subjects/dangling.cpp LIBRARIES subject_main leakgate)
target_include_directories(dangling SYSTEM PRIVATE ${LEAKGATE_LIBDW_INCLUDE_DIR})
set_target_properties(dangling PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(native_test native_plugin)
foreach(name native_test stale_test flat_tables roots owners allocators dangling)
  add_test(NAME scenarios.${name} COMMAND ${conformance}/score $<TARGET_FILE:${name}>)
endforeach()
add_library(holding_plugin SHARED subjects/holding_plugin.cpp)
add_dependencies(roots holding_plugin)

add_subject(listening SOURCES subjects/listening.cpp LIBRARIES leakgate::gtest)
add_subject(waiting SOURCES subjects/waiting.cpp LIBRARIES subject_main leakgate)
add_subject(awkward SOURCES subjects/awkward.cpp LIBRARIES subject_main leakgate PkgConfig::luajit)
add_subject(sanitized LIBRARIES sanitized_tests subject_main leakgate)
add_subject(sanitized_with_address LIBRARIES sanitized_tests subject_main leakgate -fsanitize=address)
add_subject(long_suite SOURCES subjects/long_suite.cpp LIBRARIES subject_main leakgate)

add_library(early_library MODULE subjects/early_library.cpp)
target_link_options(early_library PRIVATE LINKER:-z,initfirst)
add_library(wrapping_library MODULE subjects/wrapping_library.cpp)
add_library(embedding_library MODULE subjects/wrapping_library.cpp)
target_compile_definitions(embedding_library PRIVATE WITH_JEMALLOCS_NAMES)
foreach(target wrapping_library embedding_library)
  target_compile_options(${target} PRIVATE -O0 -fno-builtin)
endforeach()
add_subject(libraries SOURCES subjects/libraries.cpp LIBRARIES subject_main leakgate)
add_dependencies(libraries early_library wrapping_library embedding_library)

add_subject(hooked LIBRARIES two_tests subject_main leakgate)
add_subject(not_position_independent LIBRARIES two_tests subject_main leakgate -no-pie)
add_subject(automatic LIBRARIES two_tests leakgate::gtest_auto GTest::gtest_main)
add_subject(linked_statically LIBRARIES two_tests subject_main leakgate_static_stub -static)
foreach(sanitizer address thread)
  add_subject(with_${sanitizer} LIBRARIES two_tests subject_main leakgate -fsanitize=${sanitizer})
endforeach()

# The shapes of frame that each compiler makes, at each level, with and without frame pointers.
foreach(compiler g++ clang++)
  foreach(level O0 O1 O2 O3)
    foreach(pointers omit no-omit)
      set(library ${subjects}/frames/${compiler}-${level}-${pointers}.so)
      add_custom_command(OUTPUT ${library} DEPENDS subjects/frame_shapes.cpp VERBATIM
        COMMAND ${CMAKE_COMMAND} -E make_directory ${subjects}/frames
        COMMAND ${compiler} -std=c++17 -${level} -f${pointers}-frame-pointer -g -shared -fPIC
          ${CMAKE_CURRENT_SOURCE_DIR}/subjects/frame_shapes.cpp -o ${library})
      list(APPEND frame_libraries ${library})
    endforeach()
  endforeach()
endforeach()
add_subject(unwinding SOURCES subjects/unwinding.cpp ${frame_libraries}
  LIBRARIES subject_main leakgate)
target_compile_definitions(unwinding PRIVATE FRAMES="${subjects}/frames")

leakgate_add_test(scenarios_test
  SOURCES
    awkward_test.cpp
    heap_test.cpp
    listener_test.cpp
    process_test.cpp
  LIBRARIES leakgate_test_support)
target_compile_definitions(scenarios_test PRIVATE
  SUBJECTS="${subjects}" LIBRARY="$<TARGET_FILE:leakgate>")
add_dependencies(scenarios_test native_test stale_test heap roots allocators listening waiting libraries hooked
  not_position_independent automatic linked_statically with_address with_thread unwinding long_suite
  awkward sanitized sanitized_with_address)
