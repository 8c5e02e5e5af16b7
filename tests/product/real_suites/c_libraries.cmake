# Two C libraries for ci/removed-releases. Their own tests do not use GoogleTest.
enable_language(C)
find_source(cjson cjson)
find_source(libyaml libyaml)

add_library(cjson STATIC ${cjson}/cJSON.c ${cjson}/cJSON_Utils.c)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/include)
file(CREATE_LINK ${cjson} ${CMAKE_BINARY_DIR}/include/cjson SYMBOLIC)
target_include_directories(cjson PUBLIC ${CMAKE_BINARY_DIR}/include)
add_program(cjson cjson_test SOURCES cjson_test.cpp LIBRARIES cjson)

file(GLOB sources ${libyaml}/src/*.c)
add_library(libyaml STATIC ${sources})
target_include_directories(libyaml PUBLIC ${libyaml}/include)
target_compile_definitions(libyaml PRIVATE
  YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=0 YAML_VERSION_PATCH=0 YAML_VERSION_STRING="")
add_program(libyaml libyaml_test SOURCES libyaml_test.cpp LIBRARIES libyaml)
