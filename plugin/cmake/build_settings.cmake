# How leakgate's own sources are compiled. None of this reaches a consumer's targets.

# leakgate's sources stay out of the user's coverage. No later flag undoes GCC's --coverage.
if(NOT LEAKGATE_IS_TOP_LEVEL)
  set(coverage "--?coverage|-fprofile-arcs|-ftest-coverage|-fprofile-instr-generate|-fcoverage-mapping")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(variable CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_${type})
    string(REGEX REPLACE " (${coverage})[^ ]*" "" ${variable} " ${${variable}}")
  endforeach()
  get_directory_property(options COMPILE_OPTIONS)
  string(REGEX REPLACE "([;:])(${coverage})[^;>]*" "\\1" options ";${options}")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
endif()

# A subproject inherits flags that were chosen for the user's code. Ours needs exceptions, and
# an allocator hook must not be instrumented by a sanitizer that it runs beneath.
function(leakgate_undo_parent_settings target)
  set_target_properties(${target} PROPERTIES
    CXX_CLANG_TIDY ""
    INTERPROCEDURAL_OPTIMIZATION OFF
    UNITY_BUILD OFF)
  target_compile_options(${target} PRIVATE -w -fexceptions -frtti -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endfunction()

function(leakgate_configure_target target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17
    CXX_STANDARD_REQUIRED ON
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/plugin ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE LEAKGATE_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
    $<$<BOOL:${LEAKGATE_WARNINGS_AS_ERRORS}>:-Werror>)
  if(NOT LEAKGATE_IS_TOP_LEVEL)
    leakgate_undo_parent_settings(${target})
  endif()
endfunction()

# One folder of plugin/, as a library whose symbols stay out of every user's sight.
function(leakgate_add_layer target type)
  add_library(${target} ${type} ${ARGN})
  leakgate_configure_target(${target})
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
endfunction()

# Compiles the target's sources as one unit, or with BY_FOLDER as one for each folder. Most
# of the time for a small file goes into the standard headers and their templates. So two files of
# one unit must not define the same name, even in unnamed namespaces.
function(leakgate_compile_together target)
  cmake_parse_arguments(PARSE_ARGV 1 arg BY_FOLDER "" "")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LEAKGATE_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    set(group all)
    if(arg_BY_FOLDER)
      cmake_path(GET source PARENT_PATH group)
      string(MAKE_C_IDENTIFIER "in_${group}" group)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Whatever generates a header at build time hangs itself on this target, which ci/lint builds.
add_custom_target(leakgate_generated)
