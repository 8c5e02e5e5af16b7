# What `cmake --install` lays out. No file names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/leakgate)

install(TARGETS leakgate_annotations leakgate_gtest leakgate_gtest_main leakgate_gtest_auto
  EXPORT leakgateTargets)
# A build that stands aside installs a package that can only do the same.
if(TARGET leakgate)
  set_target_properties(leakgate_static_stub PROPERTIES EXPORT_NAME static_stub)
  install(TARGETS leakgate leakgate_static_stub EXPORT leakgateTargets)
endif()
if(LEAKGATE_BUILD_COMMAND)
  set_target_properties(leakgate_command PROPERTIES EXPORT_NAME command)
  install(TARGETS leakgate_command EXPORT leakgateTargets)
  install(TARGETS leakgate_agent LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/leakgate TYPE INCLUDE)
install(FILES plugin/gtest/gtest_main.cpp plugin/gtest/gtest_auto.cpp
  DESTINATION ${CMAKE_INSTALL_DATADIR}/leakgate)

install(EXPORT leakgateTargets NAMESPACE leakgate:: DESTINATION ${package_folder})
write_basic_package_version_file(leakgateConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/leakgateConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY plugin/cmake/ DESTINATION ${package_folder}
  FILES_MATCHING PATTERN "leakgate*.cmake")

file(RELATIVE_PATH way_up ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${way_up}")
cmake_path(APPEND pc_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
cmake_path(APPEND pc_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
cmake_path(APPEND pc_datadir "\${prefix}" ${CMAKE_INSTALL_DATADIR})
configure_file(plugin/cmake/leakgate.pc.in leakgate.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/leakgate.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
