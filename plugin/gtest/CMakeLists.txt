# The adapter is compiled in the user's build, against the user's own GoogleTest.
include(../cmake/leakgate_link_choices.cmake)
include(../cmake/leakgate_shared_adapter.cmake)
include(../cmake/leakgate_discover_tests.cmake)

# A user's warning flags are not meant for our headers.
if(NOT LEAKGATE_IS_TOP_LEVEL)
  set(system SYSTEM)
endif()

function(leakgate_add_interface name)
  add_library(leakgate_${name} INTERFACE)
  add_library(leakgate::${name} ALIAS leakgate_${name})
  set_target_properties(leakgate_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(leakgate_${name} INTERFACE ${ARGN})
endfunction()

leakgate_add_interface(annotations)
target_include_directories(leakgate_annotations ${system} INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

leakgate_add_interface(gtest leakgate_annotations leakgate::hooks leakgate::googletest)
target_compile_features(leakgate_gtest INTERFACE cxx_std_17)

leakgate_add_interface(gtest_auto leakgate_gtest)
target_link_options(leakgate_gtest_auto INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:-u,leakgate_gtest_auto>)
leakgate_add_interface(gtest_main leakgate_gtest_auto leakgate::googlemock)

leakgate_add_link_choices(leakgate leakgate_static_stub)

foreach(name gtest_main gtest_auto)
  leakgate_adapter_source(leakgate_${name} ${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp source)
  target_sources(leakgate_${name} INTERFACE
    "$<BUILD_INTERFACE:${source}>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_DATADIR}/leakgate/${name}.cpp>)
endforeach()
