# The command on live processes, and on captures of ps and svmon.
leakgate_add_python_tests(processes)
