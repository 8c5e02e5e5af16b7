# Decides whether a whole project can be checked. Where only some targets cannot, the compiler tells
# the headers: see leakgate/build.hpp.
include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.31)

option(LEAKGATE_HOOKS "Link leakgate's allocator hooks. OFF checks nothing, and says so" ON)

# Sets `result` to the flags that the top folder has given to all targets so far, between blanks.
function(_leakgate_project_flags result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  set(flags "")
  foreach(variable CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_${type} CMAKE_EXE_LINKER_FLAGS)
    get_directory_property(value DIRECTORY "${CMAKE_SOURCE_DIR}" DEFINITION ${variable})
    string(APPEND flags " ${value}")
  endforeach()
  get_directory_property(options DIRECTORY "${CMAKE_SOURCE_DIR}" COMPILE_OPTIONS)
  string(GENEX_STRIP "${options}" options)
  string(REPLACE ";" " " flags "${flags} ${options} ")
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `result` to the name of a sanitizer in `flags` under which no test can be checked, or to "".
function(_leakgate_excluding_sanitizer flags result)
  set(name "")
  if(flags MATCHES "-fsanitize=([a-z-]+,)*thread")
    set(name ThreadSanitizer)
  elseif(flags MATCHES "-fsanitize=([a-z-]+,)*memory")
    set(name MemorySanitizer)
  endif()
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

function(_leakgate_is_supported_system result)
  # This compiles only without glibc, so a failure for another reason turns no check off.
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_CXX_COMPILER_LOADED)
    include(CheckSourceCompiles)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    check_source_compiles(CXX [[
      #include <limits.h>
      #if defined(__GLIBC__) && defined(__LP64__)
      #error supported
      #endif
      ]] LEAKGATE_LACKS_GLIBC_64)
  endif()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT LEAKGATE_LACKS_GLIBC_64)
    set(${result} ON PARENT_SCOPE)
  else()
    set(${result} OFF PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to why the project stands aside, or to "". The first call decides, and says so.
function(_leakgate_why_aside result)
  get_property(is_decided GLOBAL PROPERTY LEAKGATE_WHY_ASIDE SET)
  if(NOT is_decided)
    _leakgate_is_supported_system(is_supported)
    _leakgate_project_flags(flags)
    _leakgate_excluding_sanitizer("${flags}" sanitizer)
    set(reason "")
    if(NOT is_supported)
      set(reason "the target is not 64-bit Linux with glibc")
    elseif(sanitizer)
      set(reason "the project is built with ${sanitizer}")
    elseif(NOT LEAKGATE_HOOKS)
      set(reason "LEAKGATE_HOOKS is OFF")
    endif()
    set_property(GLOBAL PROPERTY LEAKGATE_WHY_ASIDE "${reason}")
    if(reason)
      message(STATUS "leakgate: standing aside, because ${reason}. No test is checked for leaks")
    endif()
  endif()
  get_property(reason GLOBAL PROPERTY LEAKGATE_WHY_ASIDE)
  set(${result} "${reason}" PARENT_SCOPE)
endfunction()
