# Links the same objects with each checker, so that a comparison needs no second compilation.
# Sets `checkers`: plain, lsan (one check at exit), lsan_each (one after each test) and leakgate.
set(checkers plain lsan lsan_each)

add_library(checker.plain INTERFACE)

add_library(checker.lsan INTERFACE)
target_link_options(checker.lsan INTERFACE -fsanitize=leak)

add_library(checker.lsan_each OBJECT ${CMAKE_CURRENT_LIST_DIR}/lsan_listener.cpp)
target_link_libraries(checker.lsan_each PUBLIC checker.lsan GTest::gtest)

if(leakgate_DIR)
  find_package(leakgate CONFIG REQUIRED)
  add_library(checker.leakgate OBJECT)
  target_link_libraries(checker.leakgate PRIVATE leakgate::gtest_auto PUBLIC leakgate::gtest)
  list(APPEND checkers leakgate)
endif()

# Adds the program CHECKER/GROUP/NAME to the target CHECKER.GROUP.
function(link_with_checker checker group name objects)
  set(program ${checker}.${group}.${name})
  add_executable(${program} EXCLUDE_FROM_ALL)
  target_link_libraries(${program} PRIVATE checker.${checker} ${objects})
  set_target_properties(${program} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${checker}/${group})
  if(NOT TARGET ${checker}.${group})
    add_custom_target(${checker}.${group})
  endif()
  add_dependencies(${checker}.${group} ${program})
endfunction()
