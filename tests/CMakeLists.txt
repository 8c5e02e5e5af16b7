find_package(GTest CONFIG REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Threads REQUIRED)

include(support/functions.cmake)
add_subdirectory(support)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-layers)

# One folder for each of plugin/.
add_subdirectory(model)
add_subdirectory(symbols)
add_subdirectory(formats)
add_subdirectory(runtime)
add_subdirectory(check)
add_subdirectory(jvm)
add_subdirectory(cli)
add_subdirectory(cmake)
add_subdirectory(frameworks)

add_subdirectory(product)
