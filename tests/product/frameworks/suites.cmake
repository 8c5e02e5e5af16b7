# suite.FRAMEWORK.NAME: other projects' tests, unedited, at -O0. These link leakgate's targets.
file(GLOB spdlog ${SUITE_SOURCES}/spdlog-*)
file(GLOB json ${SUITE_SOURCES}/nlohmann-json3-*)
file(GLOB websocketpp ${SUITE_SOURCES}/websocketpp-*)

file(GLOB sources ${spdlog}/src/*.cpp)
add_library(spdlog STATIC ${sources})
target_include_directories(spdlog PUBLIC ${spdlog}/include)
target_compile_definitions(spdlog PUBLIC SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL)
target_link_libraries(spdlog PUBLIC fmt::fmt Threads::Threads)
file(GLOB sources ${spdlog}/tests/test_*.cpp ${spdlog}/tests/utils.cpp)
list(FILTER sources EXCLUDE REGEX "systemd|eventlog")
foreach(framework catch2_2 catch2_3)
  add_executable(suite.${framework}.spdlog ${sources})
  target_link_libraries(suite.${framework}.spdlog PRIVATE leakgate::catch2 ${framework} spdlog)
  target_precompile_headers(suite.${framework}.spdlog PRIVATE ${spdlog}/tests/includes.h)
endforeach()

# Those of nlohmann/json's files that need no downloaded data and compile quickly.
set(sources algorithms allocator capacity class_iterator class_lexer class_parser constructor2
  convenience element_access1 iterators1 json_pointer merge_patch modifiers ordered_map readme
  serialization)
list(TRANSFORM sources REPLACE ".+" "${json}/tests/src/unit-\\0.cpp")
add_executable(suite.doctest.json ${json}/tests/src/unit.cpp ${sources})
target_include_directories(suite.doctest.json PRIVATE
  ${json}/include ${json}/tests/thirdparty/doctest)
target_compile_definitions(suite.doctest.json PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(suite.doctest.json PRIVATE leakgate::doctest)

# Each file is a program. These are among those that open no socket.
foreach(file http/parser processors/hybi13 transport/iostream/connection utility/frame utility/uri)
  string(REPLACE / _ name suite.boost_test.websocketpp_${file})
  add_executable(${name} ${websocketpp}/test/${file}.cpp)
  target_include_directories(${name} PRIVATE ${websocketpp})
  target_link_libraries(${name} PRIVATE leakgate::boost_test Boost::unit_test_framework z)
endforeach()
