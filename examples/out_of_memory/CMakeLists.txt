# A leak on a path that only a failed allocation takes.
#   cmake -B build -DCMAKE_PREFIX_PATH=<where leakgate is installed>
#   cmake --build build
#   build/contact_test
cmake_minimum_required(VERSION 3.20)
project(out_of_memory CXX)

find_package(GTest REQUIRED)
find_package(leakgate CONFIG REQUIRED)

add_executable(contact_test contact_test.cpp)
target_compile_options(contact_test PRIVATE -g)
target_link_libraries(contact_test PRIVATE leakgate::gtest_main)
