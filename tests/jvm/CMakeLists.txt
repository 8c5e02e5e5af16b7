# Real JVMs under both harnesses. The tests are in Python: they only start processes and read results.
if(NOT TARGET leakgate_junit)
  message(STATUS "leakgate: no JDK or no JUnit 5, so the tests of the JNI support are left out")
  return()
endif()
find_package(Java REQUIRED COMPONENTS Development)

include_directories(SYSTEM ${LEAKGATE_JNI_INCLUDE_DIR} ${LEAKGATE_JNI_INCLUDE_DIR}/linux)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})
# The natives are optimised, for their tail calls.
leakgate_add_subject(subject_natives TYPE MODULE SOURCES natives.cpp OPTIONS -O2)
leakgate_add_subject(subject_leaky TYPE MODULE SOURCES leaky_library.cpp OPTIONS -O2)
# The tests look for the test body in stacks.
leakgate_add_subject(embedding_harness SOURCES embedding_harness.cpp LIBRARIES leakgate::gtest
  OPTIONS -O2 -fno-optimize-sibling-calls)
# The peer of ci/benchmarks/jvm.
leakgate_add_subject(plain_harness EXCLUDE_FROM_ALL SOURCES embedding_harness.cpp
  LIBRARIES GTest::gtest OPTIONS -O2 DEFINITIONS WITHOUT_LEAKGATE)

file(STRINGS jars.txt jars REGEX "^[^#]")
list(TRANSFORM jars PREPEND /usr/share/java/)
list(JOIN jars ":" class_path)
file(GLOB sources CONFIGURE_DEPENDS subject/*.java)
set(extension ${PROJECT_BINARY_DIR}/share/java/leakgate-junit.jar)
add_custom_command(OUTPUT classes/subject/Scenarios.class DEPENDS ${sources} leakgate_junit
  COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -nowarn -cp ${extension}:${class_path} -d classes
    ${sources}
  VERBATIM)
# For JDK 8: see harnesses.py.
file(ARCHIVE_EXTRACT INPUT /usr/share/java/junit-platform-reporting.jar
  DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/reporting PATTERNS org)
add_custom_target(jvm_subjects ALL DEPENDS classes/subject/Scenarios.class)
add_dependencies(jvm_subjects subject_natives subject_leaky embedding_harness)

leakgate_add_python_tests(embedded examples junit junit4_and_testng run)
