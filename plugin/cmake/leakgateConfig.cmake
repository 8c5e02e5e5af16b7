# Read by find_package(leakgate). None of the libraries that built leakgate is needed here.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(leakgate_FOUND FALSE)
  set(leakgate_NOT_FOUND_MESSAGE "leakgate needs CMake 3.20 or later.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/leakgateTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/leakgate_link_choices.cmake")
_leakgate_why_aside(_leakgate_aside)
if(NOT _leakgate_aside AND NOT TARGET leakgate::leakgate)
  set(leakgate_FOUND FALSE)
  set(leakgate_NOT_FOUND_MESSAGE
    "This leakgate was installed without its library, by a build that stood aside.")
  return()
endif()
leakgate_add_link_choices(leakgate::leakgate leakgate::static_stub)
include("${CMAKE_CURRENT_LIST_DIR}/leakgate_shared_adapter.cmake")
leakgate_share_installed_adapter()
include("${CMAKE_CURRENT_LIST_DIR}/leakgate_discover_tests.cmake")

# Not found if leakgate was built without a JDK or without JUnit 5.
find_file(leakgate_JUNIT_JAR leakgate-junit.jar NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATHS "${CMAKE_CURRENT_LIST_DIR}/../../.." "${CMAKE_CURRENT_LIST_DIR}/../../../.."
  PATH_SUFFIXES share/java)
