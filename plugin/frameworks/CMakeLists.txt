# The adapters for Catch2, doctest and Boost.Test. Each is compiled in the user's build, against the
# framework that the user's target links.
foreach(name catch2 doctest boost_test)
  add_library(leakgate_${name} INTERFACE)
  add_library(leakgate::${name} ALIAS leakgate_${name})
  set_target_properties(leakgate_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(leakgate_${name} INTERFACE leakgate_annotations leakgate::hooks)
  target_compile_features(leakgate_${name} INTERFACE cxx_std_17)
  target_link_options(leakgate_${name} INTERFACE
    $<$<PLATFORM_ID:Linux>:LINKER:-u,leakgate_${name}_adapter>)
  target_sources(leakgate_${name} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_DATADIR}/leakgate/${name}.cpp>)
  if(LEAKGATE_INSTALL)
    install(TARGETS leakgate_${name} EXPORT leakgateTargets)
    install(FILES ${name}.cpp DESTINATION ${CMAKE_INSTALL_DATADIR}/leakgate)
  endif()
endforeach()
# Catch2 2 offers its listeners only to the first inclusion of its header, which may be in a
# precompiled header. The value is empty, as in Catch2's own definition.
target_compile_definitions(leakgate_catch2 INTERFACE CATCH_CONFIG_EXTERNAL_INTERFACES=)
