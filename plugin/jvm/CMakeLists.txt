# Only a JDK's headers and its compiler are needed. libleakgate.so never links to a JVM.
option(LEAKGATE_WITH_JVM "Build the JNI support, if a JDK is found" ON)
if(LEAKGATE_WITH_JVM)
  find_package(Java 17 QUIET COMPONENTS Development)
endif()
if(LEAKGATE_WITH_JVM AND Java_FOUND)
  # FindJNI does not know newer JDKs' folders.
  file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
  cmake_path(GET javac PARENT_PATH jdk_tools)
  cmake_path(GET jdk_tools PARENT_PATH jdk_home)
  find_path(LEAKGATE_JNI_INCLUDE_DIR jvmti.h HINTS ${jdk_home}/include NO_DEFAULT_PATH)
endif()
if(NOT LEAKGATE_WITH_JVM OR NOT LEAKGATE_JNI_INCLUDE_DIR)
  message(STATUS "leakgate: no JDK 17 or later, so the JNI support and leakgate-junit.jar are left out")
  return()
endif()

leakgate_add_layer(leakgate_jvm OBJECT
  attach_hooks.cpp
  call_hooks.cpp
  collection.cpp
  discovery.cpp
  extension.cpp
  fresh_references.cpp
  heap_walk.cpp
  java_frames.cpp
  java_growth.cpp
  java_holders.cpp
  java_names.cpp
  java_roots.cpp
  java_threads.cpp
  jdk_modules.cpp
  jni_hooks.cpp
  junit_natives.cpp
  last_java_stack.cpp
  ledger.cpp
  machine.cpp
  origins.cpp
  staged_search.cpp
  unreturned_loans.cpp
  unsafe_memory.cpp
)
target_include_directories(leakgate_jvm SYSTEM PRIVATE
  ${LEAKGATE_JNI_INCLUDE_DIR} ${LEAKGATE_JNI_INCLUDE_DIR}/linux)
find_package(fmt CONFIG REQUIRED)
target_link_libraries(leakgate_jvm PRIVATE fmt::fmt-header-only)
# As for the other hooks. Link-time optimisation could also fold in the weak functions replaced here.
target_compile_options(leakgate_jvm PRIVATE -fno-lto -fasynchronous-unwind-tables)
set_source_files_properties(attach_hooks.cpp call_hooks.cpp fresh_references.cpp heap_walk.cpp
  java_frames.cpp java_roots.cpp jdk_modules.cpp jni_hooks.cpp last_java_stack.cpp ledger.cpp
  machine.cpp origins.cpp unsafe_memory.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(leakgate PRIVATE leakgate_jvm)

add_subdirectory(junit)
