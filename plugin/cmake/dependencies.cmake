# Finds the packages that build leakgate, and names all that are missing in one message.
include(${CMAKE_CURRENT_LIST_DIR}/download_headers.cmake)

# Defines `target` from the package's files, wherever they are, or adds to the missing_* lists.
function(leakgate_import package target)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "HEADER;LIBRARY;APT;DNF" "")
  set(headers "")
  set(library "")
  set(failure "")
  string(TOUPPER LEAKGATE_${package} cached)
  if(NOT CMAKE_DISABLE_FIND_PACKAGE_${package})
    find_path(${cached}_INCLUDE_DIR ${arg_HEADER})
    set(headers "${${cached}_INCLUDE_DIR}")
  endif()
  if(arg_LIBRARY)
    find_library(${cached}_LIBRARY ${arg_LIBRARY})
    set(library "${${cached}_LIBRARY}")
  endif()
  if(NOT headers AND ${package}_archives)
    leakgate_download_headers(${package})
  endif()

  if(headers AND (library OR NOT arg_LIBRARY))
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${headers})
    target_link_libraries(${target} INTERFACE ${library})
    return()
  endif()
  if(failure)
    set(failure " (${failure})")
  endif()
  set(missing_lines "${missing_lines}    ${package}${failure}\n" PARENT_SCOPE)
  set(missing_apt "${missing_apt} ${arg_APT}" PARENT_SCOPE)
  set(missing_dnf "${missing_dnf} ${arg_DNF}" PARENT_SCOPE)
endfunction()

# leakgate_require(PACKAGE TARGET HEADER file [LIBRARY name] APT package DNF package)
# Takes the project's own target, else the installed package, else a download.
macro(leakgate_require package target)
  if(NOT TARGET ${target})
    find_package(${package} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    leakgate_import(${package} ${target} ${ARGN})
  endif()
endmacro()

set(missing_lines "")
set(missing_apt "")
set(missing_dnf "")

leakgate_require(Boost Boost::headers
  HEADER boost/stacktrace/safe_dump_to.hpp APT libboost-dev DNF boost-devel)
leakgate_require(fmt fmt::fmt-header-only HEADER fmt/format.h APT libfmt-dev DNF fmt-devel)
leakgate_require(nlohmann_json nlohmann_json::nlohmann_json
  HEADER nlohmann/json.hpp APT nlohmann-json3-dev DNF json-devel)
# Only libdw's headers: the library is loaded on first use, and may be absent at run time.
leakgate_import(libdw leakgate::libdw_headers
  HEADER elfutils/libdw.h APT libdw-dev DNF elfutils-devel)

if(LEAKGATE_BUILD_COMMAND)
  leakgate_require(CLI11 CLI11::CLI11 HEADER CLI/App.hpp APT libcli11-dev DNF cli11-devel)
  leakgate_require(protozero protozero::protozero
    HEADER protozero/pbf_writer.hpp APT libprotozero-dev DNF protozero-devel)
  leakgate_require(pugixml pugixml::pugixml
    HEADER pugixml.hpp LIBRARY pugixml APT libpugixml-dev DNF pugixml-devel)
  find_package(ZLIB QUIET)
  leakgate_require(ZLIB ZLIB::ZLIB HEADER zlib.h LIBRARY z APT zlib1g-dev DNF zlib-devel)
endif()

if(missing_lines)
  message(FATAL_ERROR
    "leakgate cannot be built without these packages:\n${missing_lines}"
    "On Debian or Ubuntu:\n    apt install${missing_apt}\n"
    "On Fedora, or on RHEL with EPEL and CodeReady Builder:\n    dnf install${missing_dnf}\n")
endif()
