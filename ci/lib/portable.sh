# shellcheck shell=bash
# shellcheck disable=SC2154  # common.sh sets root and build.
# A toolchain whose programs run on the oldest supported system, RHEL 8: glibc 2.28, and the C++
# library of GCC 8.

portable=$build/portable
portable_compiler=$portable/compiler/bin/x86_64-conda-linux-gnu-g++
# shellcheck disable=SC2034
portable_flags=("-L$portable/cxx_library" '-Wl,--exclude-libs,libstdc++.a')

set_up_portable_compiler() {
  [[ $(uname -m) == x86_64 ]] || die "the portable build is for x86-64 only"
  conda_prefix "$portable/compiler" gxx_impl_linux-64=12 sysroot_linux-64=2.28
  conda_prefix "$portable/gcc8" libstdcxx-ng=8 libgcc-ng=8
  # conda's compiler would write its own folder into every program as a search path.
  sed -i 's/-rpath [^ }]*//' "$("$portable_compiler" -print-file-name=specs)"
  # As RHEL's newer compilers do: whatever the old C++ library lacks is linked statically.
  mkdir -p "$portable/cxx_library"
  printf 'INPUT("%s" "%s")\n' "$portable/gcc8/lib/libstdc++.so.6" \
    "$("$portable_compiler" -print-file-name=libstdc++.a)" >"$portable/cxx_library/libstdc++.so"
  printf 'GROUP("%s" -lgcc)\n' "$portable/gcc8/lib/libgcc_s.so.1" >"$portable/cxx_library/libgcc_s.so"
}

# This system's packages, without the headers of its C library, which lie in the same folder.
gather_portable_dependencies() {
  local folder=$portable/dependencies
  mkdir -p "$folder"/{include,lib}
  ln -sf /usr/include/{boost,fmt,nlohmann,elfutils,CLI,protozero} "$folder/include"
  ln -sf /usr/include/{dwarf.h,gelf.h,libelf.h,pugiconfig.hpp,pugixml.hpp,zconf.h,zlib.h} \
    "$folder/include"
  ln -sf /usr/lib/x86_64-linux-gnu/{libpugixml.a,libz.so} "$folder/lib"
}

# Builds everything but the tests in $portable/build.
build_portable() {
  set_up_portable_compiler
  gather_portable_dependencies
  configure "$root" "$portable/build" -DBUILD_TESTING=OFF -DLEAKGATE_DOWNLOAD_FROM= \
    "-DCMAKE_CXX_COMPILER=$portable_compiler" "-DCMAKE_PREFIX_PATH=$portable/dependencies" \
    "-DCMAKE_FIND_ROOT_PATH=$portable/dependencies" \
    -DCMAKE_FIND_ROOT_PATH_MODE_{PACKAGE,LIBRARY}=ONLY -DCMAKE_SKIP_RPATH=ON \
    -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="${portable_flags[*]}"
  cmake --build "$portable/build"
}
