add_subdirectory(gtest)
add_subdirectory(frameworks)
if(leakgate_aside AND NOT LEAKGATE_BUILD_COMMAND)
  return()  # The adapter's headers are all that such a build uses.
endif()

include(cmake/dependencies.cmake)

# Lowest layer first: each folder includes only those above it.
add_subdirectory(model)
add_subdirectory(symbols)
add_subdirectory(formats)
add_subdirectory(runtime)
add_subdirectory(check)
add_subdirectory(jvm)
if(LEAKGATE_BUILD_COMMAND)
  add_subdirectory(attach)
  add_subdirectory(cli)
endif()
