# Builds the conformance cases and the workloads against an installed leakgate, as a user would.
cmake_minimum_required(VERSION 3.20)
project(leakgate_conformance CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(GTest CONFIG REQUIRED)
find_package(leakgate CONFIG REQUIRED)

add_library(native_plugin SHARED native_plugin.cpp)
add_executable(native_test native_test.cpp main.cpp)
add_dependencies(native_test native_plugin)
set_target_properties(native_test PROPERTIES BUILD_RPATH "$ORIGIN")
target_link_libraries(native_test PRIVATE leakgate::gtest GTest::gmock ${CMAKE_DL_LIBS})

add_executable(stale_test stale_test.cpp containers_test.cpp main.cpp)
target_link_libraries(stale_test PRIVATE leakgate::gtest GTest::gmock)

add_executable(why_test why_test.cpp clues_test.cpp main.cpp)
target_link_libraries(why_test PRIVATE leakgate::gtest GTest::gmock)

add_executable(workloads_test ../benchmarks/workloads_test.cpp)
target_link_libraries(workloads_test PRIVATE leakgate::gtest_main GTest::gmock)

find_package(Java COMPONENTS Development)
if(Java_FOUND)
  # FindJNI does not know newer JDK folders, so point it at the one that holds javac.
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  get_filename_component(JAVA_HOME ${javac}/../.. ABSOLUTE)
  find_package(JNI)
endif()
if(JAVA_JVM_LIBRARY)
  add_custom_command(OUTPUT Harness.class DEPENDS Harness.java
    COMMAND ${Java_JAVAC_EXECUTABLE} --release 8 -nowarn -d . ${CMAKE_CURRENT_SOURCE_DIR}/Harness.java
      ${CMAKE_CURRENT_SOURCE_DIR}/../../jvm/subject/Cleaners.java)
  add_executable(jni_test jni_test.cpp main.cpp Harness.class)
  target_compile_definitions(jni_test PRIVATE CLASS_DIR="${CMAKE_CURRENT_BINARY_DIR}")
  target_include_directories(jni_test PRIVATE ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2})
  target_link_libraries(jni_test PRIVATE leakgate::gtest GTest::gmock ${JAVA_JVM_LIBRARY})
endif()
