# The part of leakgate's targets that only the user's project can decide: whether to link the
# hooks, and which GoogleTest. The installed package and a subproject share this file.
cmake_policy(VERSION 3.20...3.31)
include("${CMAKE_CURRENT_LIST_DIR}/leakgate_stand_aside.cmake")

# Creates the targets that leakgate::gtest links. They are global, and the first call decides.
function(leakgate_add_link_choices shared_library static_stub)
  if(TARGET leakgate::hooks)
    return()
  endif()
  foreach(name hooks googletest googlemock)
    add_library(leakgate::${name} INTERFACE IMPORTED GLOBAL)
  endforeach()

  cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL _leakgate_hide_from_gcov)
  _leakgate_why_aside(aside)
  if(aside)
    target_compile_definitions(leakgate::hooks INTERFACE LEAKGATE_NO_HOOKS)
  elseif(" ${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS} " MATCHES " -static(-pie)? ")
    target_link_libraries(leakgate::hooks INTERFACE ${static_stub})
  else()
    target_link_libraries(leakgate::hooks INTERFACE ${shared_library})
  endif()

  if(TARGET gtest OR TARGET GTest::gtest)
    leakgate_link_googletest()
  else()
    # The project may yet fetch its own, which would clash with one that we imported now.
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL leakgate_link_googletest)
  endif()
endfunction()

# The headers and the adapters are compiled with the user's flags. Clang's driver refuses this one
# for a target without --coverage.
function(_leakgate_hide_from_gcov)
  _leakgate_project_flags(flags)
  set(flag "-fprofile-exclude-files=(include|share)/leakgate/|plugin/(gtest|frameworks)/")
  if(NOT flags MATCHES " (--?coverage|-ftest-coverage) " OR flags MATCHES "-fprofile-exclude-files")
    return()
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(leakgate::hooks INTERFACE "SHELL:-Xclang ${flag}")
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER 9)
    target_compile_options(leakgate::hooks INTERFACE "${flag}")
  endif()
endfunction()

# Takes the targets that the user named, else those that the project builds, else installed ones.
function(leakgate_link_googletest)
  if(DEFINED LEAKGATE_GTEST_TARGET)
    set(gtest ${LEAKGATE_GTEST_TARGET})
    set(gmock ${LEAKGATE_GMOCK_TARGET})
  elseif(TARGET gtest)
    set(gtest gtest)
    set(gmock gmock)
  else()
    if(NOT TARGET GTest::gtest)
      find_package(GTest QUIET)
    endif()
    if(NOT TARGET GTest::gtest)
      # Not an error: the project may use only leakgate::annotations.
      message(STATUS "leakgate: found no GoogleTest; set LEAKGATE_GTEST_TARGET to name yours")
      return()
    endif()
    set(gtest GTest::gtest)
    set(gmock GTest::gmock)
  endif()

  target_link_libraries(leakgate::googletest INTERFACE ${gtest})
  if(TARGET "${gmock}")
    target_link_libraries(leakgate::googlemock INTERFACE ${gmock})
    target_compile_definitions(leakgate::googlemock INTERFACE LEAKGATE_WITH_GMOCK=1)
  endif()
endfunction()
