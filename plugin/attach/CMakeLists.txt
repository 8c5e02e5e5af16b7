# The agent of `leakgate attach`. It has the runtime's recorder and scan but none of its hooks, so
# loading it replaces no function of the process.
leakgate_add_layer(leakgate_agent SHARED
  agent.cpp
  allocator_hooks.cpp
  detours.cpp
  own_pages.cpp
  process_copy.cpp
  recording.cpp
  ../runtime/hooks/symbol_rebinding.cpp
)
if(TARGET leakgate_jvm_recording)
  target_sources(leakgate_agent PRIVATE java.cpp)
  target_link_libraries(leakgate_agent PRIVATE leakgate_jvm_recording)
else()
  target_sources(leakgate_agent PRIVATE java_absent.cpp ../jvm/absent/upcalls.cpp)
endif()
leakgate_compile_together(leakgate_agent BY_FOLDER)
# The same flags as the other hooks: see runtime/CMakeLists.txt.
target_compile_options(leakgate_agent PRIVATE -O2 -fno-lto -fno-plt -fasynchronous-unwind-tables)
target_link_libraries(leakgate_agent PRIVATE leakgate_runtime leakgate_model leakgate_fmt
  -Wl,--push-state,--no-as-needed,-lpthread,-ldl,--pop-state)
# The process may have an older C++ library, or an operator new that is not meant for our thread.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ LEAKGATE_HAS_STATIC_CXX_LIBRARY)
target_link_options(leakgate_agent PRIVATE
  $<$<BOOL:${LEAKGATE_HAS_STATIC_CXX_LIBRARY}>:-static-libstdc++>)
# Never unloaded: a thread may be inside a hook, or may have stored a hook's address.
target_link_options(leakgate_agent PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--hash-style=gnu,--gc-sections,--as-needed,--no-undefined,-z,now,-z,nodelete)
set_target_properties(leakgate_agent PROPERTIES
  OUTPUT_NAME leakgate-agent
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
