find_source(yaml-cpp yaml)

file(GLOB_RECURSE sources ${yaml}/src/*.cpp)
add_library(yaml STATIC ${sources})
target_include_directories(yaml PUBLIC ${yaml}/include ${yaml}/src ${yaml}/test)

# Optimising these ten thousand generated lines takes longer than building all the rest. They
# come last, so the linker keeps the optimised copy of each inline function.
set(generated ${yaml}/test/integration/gen_emitter_test.cpp)
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -O0)
file(GLOB tests ${yaml}/test/*.cpp ${yaml}/test/integration/*.cpp ${yaml}/test/node/*.cpp)
list(REMOVE_ITEM tests ${generated})

add_program(yaml-cpp yaml-cpp-tests SOURCES ${tests} ${generated} LIBRARIES yaml)
