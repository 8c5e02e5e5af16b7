# Only a JDK's headers and its compiler are needed. libleakgate.so never links to a JVM.
# A project that uses JNI itself, or installs leakgate for others, asks for the support by that.
set(is_wanted OFF)
if(LEAKGATE_IS_TOP_LEVEL OR LEAKGATE_INSTALL OR JAVA_INCLUDE_PATH)
  set(is_wanted ON)
endif()
option(LEAKGATE_WITH_JVM "Build the JNI support, if a JDK is found" ${is_wanted})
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
  set(reason "LEAKGATE_WITH_JVM is off")
  if(LEAKGATE_WITH_JVM)
    set(reason "no JDK 17 or later")
  endif()
  message(STATUS "leakgate: ${reason}, so the JNI support and leakgate-junit.jar are left out")
  target_sources(leakgate PRIVATE absent/jvm_support.cpp absent/upcalls.cpp)
  return()
endif()

# What the agent of `leakgate attach` has too.
leakgate_add_layer(leakgate_jvm_recording OBJECT
  jni/attach_hooks.cpp
  jni/call_hooks.cpp
  jni/fresh_references.cpp
  jni/jni_hooks.cpp
  jni/jni_resources.cpp
  origins/java_frames.cpp
  origins/last_java_stack.cpp
  origins/origins.cpp
  origins/unsafe_memory.cpp
  vm/connection.cpp
  vm/java_names.cpp
  vm/java_vm.cpp
  vm/jdk_modules.cpp
)
leakgate_add_layer(leakgate_jvm OBJECT
  agent/agent.cpp
  agent/discovery.cpp
  agent/exit_status.cpp
  agent/hotspot_support.cpp
  agent/junit_natives.cpp
  heap/collection.cpp
  heap/heap_walk.cpp
  heap/java_holders.cpp
  heap/java_roots.cpp
  heap/java_threads.cpp
  kinds/java_growth.cpp
  kinds/jdk_owners.cpp
  kinds/staged_search.cpp
  kinds/unclosed_memory.cpp
  kinds/unreleased_resources.cpp
)
foreach(target leakgate_jvm_recording leakgate_jvm)
  target_include_directories(${target} SYSTEM PUBLIC
    ${LEAKGATE_JNI_INCLUDE_DIR} ${LEAKGATE_JNI_INCLUDE_DIR}/linux)
  leakgate_compile_together(${target} BY_FOLDER)
  target_link_libraries(${target} PRIVATE leakgate_fmt)
  # The JNI hooks need the same flags as the allocation hooks: see runtime/CMakeLists.txt.
  target_compile_options(${target} PRIVATE -O2 -fno-lto -fasynchronous-unwind-tables)
  target_link_libraries(leakgate PRIVATE ${target})
endforeach()

add_subdirectory(junit)
