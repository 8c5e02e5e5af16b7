# `cpack` writes a tarball, and a .deb and an RPM where their tools are at hand.
set(CPACK_GENERATOR TGZ)
find_program(LEAKGATE_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(LEAKGATE_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
find_program(LEAKGATE_RPMBUILD rpmbuild)
if(LEAKGATE_RPMBUILD)
  list(APPEND CPACK_GENERATOR RPM)
endif()

set(CPACK_PACKAGE_CONTACT "The leakgate project")
set(CPACK_PACKAGE_DESCRIPTION
  "A listener that checks each test for leaks, and a command that gates merges on its reports.")
set(CPACK_PACKAGE_FILE_NAME leakgate-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build")
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libdw is loaded on the first finding, so dpkg-shlibdeps may not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libdw1 | libdw1t64")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libgtest-dev, libgmock-dev")

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_PACKAGE_REQUIRES "libdw.so.1()(64bit)")
set(CPACK_RPM_PACKAGE_RELOCATABLE ON)
# Other packages own these folders.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
  /usr/lib/cmake /usr/lib/pkgconfig /usr/share/java)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
include(CPack)
