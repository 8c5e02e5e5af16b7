# A Java service with five leaks to choose from. docs/growing-service.md finds each of them.
#   cmake -B build && cmake --build build
#   java -Xmx256m -Xmn16m -Djava.library.path=build -cp build/service.jar Service heap
cmake_minimum_required(VERSION 3.20)
project(growing_service CXX)

find_package(Java REQUIRED COMPONENTS Development)
# FindJNI does not know newer JDKs' folders, so point it at the one that holds javac.
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
get_filename_component(JAVA_HOME ${javac}/../.. ABSOLUTE)
find_package(JNI)
include(UseJava)

add_jar(service_jar Service.java OUTPUT_NAME service)

add_library(checksum SHARED checksum.cpp)
target_include_directories(checksum PRIVATE ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2})
target_compile_options(checksum PRIVATE -g)  # For files and lines in the stacks.
