# The command on live processes, and on captures of ps and svmon.
leakgate_add_python_tests(processes)
find_package(Java COMPONENTS Development)
if(Java_FOUND)
  leakgate_add_python_tests(growing_service)
endif()
