# report, top and diff, run as processes. Python and each format's own consumer read the results.
leakgate_add_python_tests(command formats pprof top_and_diff)
leakgate_add_python_tests(html NEEDS selenium)
