leakgate_add_test(cli_test SOURCES parser_test.cpp LIBRARIES leakgate_cli)

add_subdirectory(attach)
add_subdirectory(dumps)
add_subdirectory(gate)
add_subdirectory(run)
add_subdirectory(views)
add_subdirectory(watch)
