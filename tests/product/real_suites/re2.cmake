find_source(re2 re2)

file(GLOB sources ${re2}/re2/*.cc ${re2}/re2/testing/*.cc)
list(APPEND sources ${re2}/util/pcre.cc ${re2}/util/rune.cc ${re2}/util/strutil.cc)
set(tests ${sources})
list(FILTER sources EXCLUDE REGEX "_(test|benchmark)\\.cc$")
# The exhaustive tests take most of an hour, and allocate as the others do.
list(FILTER tests INCLUDE REGEX "_test\\.cc$")
list(FILTER tests EXCLUDE REGEX "exhaustive")

# Debian's source leaves out the generated tables.
foreach(script perl_groups.pl unicode_casefold.py unicode_groups.py)
  get_filename_component(table ${script} NAME_WE)
  add_custom_command(OUTPUT ${table}.cc COMMAND ${re2}/re2/make_${script} > ${table}.cc)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${table}.cc)
endforeach()

add_library(re2 STATIC ${sources})
target_include_directories(re2 PUBLIC re2 ${re2})

foreach(test IN LISTS tests)
  get_filename_component(name ${test} NAME_WE)
  add_program(re2 ${name} SOURCES ${test} LIBRARIES re2)
endforeach()
