# shellcheck shell=bash
# shellcheck disable=SC2154  # ci/matrix sets root, build, product and, for each leg, its folder: work.
# The legs of ci/matrix. Most score the conformance cases and the service; some build the examples.

# shellcheck disable=SC2034
legs=(no_exceptions cxx17 cxx20 cxx23 lto non_pie split_dwarf separate_debug_file shared_googletest
  debug_containers libcxx conda_googletest conda_abseil conda_cmake newest_clang conda_boost conan
  tarball glibc_2_28 glibc_2_34 glibc_2_39 glibc_2_43 no_unity newer_debian aarch64)

prefix=$build/library/prefix
strict=(-Wall -Wextra -Wpedantic -Werror)
googletest=/usr/src/googletest
flat_tables=$root/tests/runtime/scenarios/subjects/flat_tables.cpp
abseil_libraries=(-labsl_{raw_hash_set,hash,hashtablez_sampler,raw_logging_internal})

conform() { check_conformance "$work" "$prefix" "$@"; }
newest_clang() { compgen -c clang++ | grep -x 'clang++[-0-9]*' | sort -V | tail -n 1; }

# Runs tests of tests/cmake against the shared build of the library.
consume() {
  PYTHONPATH=$root/tests/cmake:$root/tests/support LEAKGATE_TREE=$build/library/build \
    python3 -B -m unittest "$@"
}

# Builds the library again for this leg, and makes it the one that the leg checks.
own_library() {
  "$root/ci/lib/install-library" "$work/library" "$@"
  prefix=$work/library/prefix
}

# Installs GoogleTest in $work/googletest.
own_googletest() {
  configure $googletest "$work/googletest-build" -DCMAKE_INSTALL_LIBDIR=lib "$@"
  cmake --build "$work/googletest-build"
  quietly cmake --install "$work/googletest-build" --prefix "$work/googletest"
}

# Sets `flags` to what compiles and links against a prefix.
use_prefix() { flags=(-isystem "$1/include" "-L$1/lib" "-Wl,-rpath,$1/lib"); }

# Installs the newest version of a package from conda-forge in $work/conda.
from_conda() {
  conda_prefix "$work/conda" "$1"
  micromamba list -p "$work/conda" "^$1\$"
}

# Unpacks every .deb of one folder into another, with no effect on the system.
unpack_debs() {
  local package
  for package in "$1"/*.deb; do dpkg-deb --extract "$package" "$2"; done
}

leg_no_exceptions() {
  CXXFLAGS="-fno-exceptions -fno-rtti ${strict[*]}" consume test_find_package.Examples
  build_service "$work" "$prefix" g++ -O2 -fno-exceptions -fno-rtti
  score_service "$work/service"
}

leg_cxx17() { conform g++ -O2; }
leg_cxx20() { conform g++ -O2 -std=c++20; }
leg_cxx23() { conform g++ -O2 -std=c++23; }
leg_lto() { conform g++ -O2 -flto; }
leg_non_pie() { conform g++ -O2 -fno-pie -no-pie; }
leg_split_dwarf() { conform g++ -O2 -gsplit-dwarf; }

leg_separate_debug_file() {
  build_conformance "$work" "$prefix" g++ -O2
  build_service "$work" "$prefix" g++ -O2
  cd "$work" || return
  local file
  for file in native_test libnative_plugin.so service; do
    objcopy --only-keep-debug $file $file.debug
    objcopy --strip-all --add-gnu-debuglink=$file.debug $file
  done
  score native_test
  score_service service
}

leg_shared_googletest() {
  own_googletest -DBUILD_SHARED_LIBS=ON "-DCMAKE_INSTALL_RPATH=\$ORIGIN"
  use_prefix "$work/googletest"
  conform g++ -O2 "${flags[@]}"
}

leg_debug_containers() {
  own_googletest -DCMAKE_CXX_FLAGS=-D_GLIBCXX_DEBUG
  use_prefix "$work/googletest"
  conform g++ -O2 -D_GLIBCXX_DEBUG "${flags[@]}"
}

# The default Clang is used, as Debian 12 pairs the newest one's headers with an older runtime.
leg_libcxx() {
  local clang=clang++ libcxx
  mapfile -t libcxx < <("$root/ci/lib/unpack-libcxx" "$build/libcxx")
  own_googletest "-DCMAKE_CXX_COMPILER=$clang" -DCMAKE_C_COMPILER=cc "-DCMAKE_CXX_FLAGS=${libcxx[*]}"
  use_prefix "$work/googletest"
  conform "$clang" -O2 "${libcxx[@]}" "${flags[@]}"
}

leg_conda_googletest() {
  from_conda gtest
  use_prefix "$work/conda"
  conform g++ -O2 "${flags[@]}"
  # Flags that Debian's GoogleTest lacks.
  local program=("$work/native_test" "--leakgate_output=$work/reports")
  rm -rf "$work/reports"
  "${program[@]}" --gtest_filter=None --gtest_fail_if_no_test_selected || true
  "${program[@]}" --gtest_total_shards=2 --gtest_shard_index=0 || true
  grep -qr '"shard":{"index":0,"total":2}' "$work/reports"
  (($(grep -lr '"state":"finished"' "$work/reports" | wc -l) == 2))
}

# Each of these versions has changed how a flat table is allocated or laid out.
leg_conda_abseil() {
  local version
  for version in =20240722 =20250512 =20250814 =20260107 ''; do
    conda_prefix "$work/abseil${version#=}" "libabseil$version"
    use_prefix "$work/abseil${version#=}"
    flags+=(-O2 -DNDEBUG -DWITH_ABSEIL "${abseil_libraries[@]}")
    build_tests "$work/flat_tables" "$prefix" g++ "$flat_tables" "${flags[@]}"
    score "$work/flat_tables"
    check_generated "$work" "$prefix" g++ "${flags[@]}"
  done
}

leg_conda_cmake() {
  from_conda cmake
  CMAKE=$work/conda/bin/cmake consume test_find_package test_subproject
}

# Compiled together, one file can rely on what another includes.
leg_no_unity() {
  "$root/ci/install-packages" command
  configure "$root" "$work/build" -DLEAKGATE_UNITY_BUILD=OFF -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
    -DLEAKGATE_WARNINGS_AS_ERRORS=ON
  cmake --build "$work/build" --target all service
  score "$work/build/tests/subjects/native_test"
  score_service "$work/build/tests/subjects/service"
}

leg_newest_clang() {
  # GCC 12's own std::stable_sort uses a deprecated function.
  own_library "-DCMAKE_CXX_COMPILER=$(newest_clang)" -DLEAKGATE_WARNINGS_AS_ERRORS=ON \
    -DCMAKE_CXX_FLAGS=-Wno-deprecated-declarations
  conform "$(newest_clang)" -O2 -std=c++23
}

leg_conda_boost() {
  from_conda libboost-headers
  own_library "-DCMAKE_CXX_FLAGS=-isystem $work/conda/include"
  LEAKGATE_UNWINDER=boost conform g++ -O2
}

# Makes the Conan package, and builds the quick start against it.
leg_conan() {
  from_conda conan
  export CONAN_HOME=$work/home PATH=$work/conda/bin:$PATH
  conan profile detect --force
  local settings=(--no-remote -s build_type=Debug -o 'leakgate/*:command=False'
    -c "tools.build:jobs=$jobs")
  conan create "$root/ci/conan-recipe" "${settings[@]}"
  conan install '--requires=leakgate/[*]' -g CMakeToolchain -g CMakeDeps -of "$work/user" "${settings[@]}"
  configure "$root/examples/quick_start" "$work/user" -DCMAKE_BUILD_TYPE=Debug \
    "-DCMAKE_TOOLCHAIN_FILE=$work/user/conan_toolchain.cmake"
  cmake --build "$work/user"
  "$work/user/cipher_test" >"$work/output.txt" || true
  grep '^Leaked 14 bytes' "$work/output.txt"
}

# A fresh system with a newer glibc and GCC, where the scripts must also do all the set-up.
leg_newer_debian() {
  local system=$work/system
  [[ -x $system/usr/bin/apt-get ]] || debootstrap --variant=minbase trixie "$system"
  mkdir -p "$system/leakgate"
  cp -a "$root"/{CMakeLists.txt,CMakePresets.json,ci,examples,include,plugin,tests} "$system/leakgate"
  unshare --mount "--mount-proc=$system/proc" env -u LEAKGATE_BUILD_DIR \
    chroot "$system" sh -c 'cd /leakgate && ldd --version && ci/demo && COMPILERS=g++ ci/conformance'
}

leg_aarch64() {
  local system=$work/system compiler=aarch64-linux-gnu-g++
  if [[ ! -d $system ]]; then
    debootstrap --arch=arm64 --variant=minbase --download-only --include=libdw1,libabsl-dev \
      "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$work/debs"
    unpack_debs "$work/debs/var/cache/apt/archives" "$system"
  fi
  local cross=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
    "-DCMAKE_CXX_COMPILER=$compiler")
  own_googletest "${cross[@]}" -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
  # The library uses only the headers of its dependencies, so the host's will do.
  own_library "${cross[@]}" "-DCMAKE_PREFIX_PATH=/usr/lib/$(gcc -dumpmachine)/cmake"
  use_prefix "$work/googletest"
  build_conformance "$work" "$prefix" $compiler -O2 "${flags[@]}"
  build_service "$work" "$prefix" $compiler -O2 "${flags[@]}"
  # Abseil reads its control bytes in narrower groups here.
  local libraries=$system/usr/lib/aarch64-linux-gnu name
  build_tests "$work/flat_tables" "$prefix" $compiler -O2 "$flat_tables" "${flags[@]}" \
    "-L$libraries" "-Wl,-rpath-link,$libraries" "${abseil_libraries[@]}"
  for name in native_test flat_tables service; do
    printf '#!/bin/sh\nexec qemu-aarch64 -L "%s" "%s" "$@"\n' "$system" "$work/$name" >"$work/$name.sh"
    chmod +x "$work/$name.sh"
  done
  # One leak first: were the scan unable to finish, each case would wait out its time limit.
  "$work/native_test.sh" --gtest_filter=Leaks.SharedPtrCycle >"$work/probe.txt" || true
  grep '^Leaked' "$work/probe.txt" || die "no verdict under the emulator: see $work/probe.txt"
  # An emulated program cannot execute itself, which one style of death test needs, and takes over a
  # minute for a million stacks.
  GTEST_FILTER='-CleanDeathTest.*:Leaks.MillionNodeList' score "$work/native_test.sh"
  score "$work/flat_tables.sh"
  score_service "$work/service.sh"
}
