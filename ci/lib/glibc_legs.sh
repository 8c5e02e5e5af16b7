# shellcheck shell=bash
# shellcheck disable=SC2154  # ci/matrix sets root, build, product and work, and portable.sh the rest.
# The legs of ci/matrix that run the tarball of ci/package on other versions of glibc. They share one
# library and one set of object files, both built for the oldest version.

glibc_work=$build/matrix/glibc
glibc_prefix=$glibc_work/prefix

unpack_tarball() {
  "$root/ci/package"
  rm -rf "$glibc_prefix"
  mkdir -p "$glibc_prefix"
  tar -xf "$portable"/packages/*.tar.gz --strip-components=1 -C "$glibc_prefix"
}

# Compiles a source into $glibc_work, unless neither it nor the public headers have changed since.
compile_for_oldest() {
  local object
  object=$glibc_work/$(basename "${1%.*}").o
  [[ -f $object && -z $(find "$1" "$root/include" -newer "$object") ]] && return
  "$portable_compiler" -std=c++17 -g -fPIC "-I$root"/{tests,plugin} "-I$glibc_prefix/include" \
    "-I$googletest"/google{test,mock}{,/include} "${@:2}" -c "$1" -o "$object"
}

compile_cases() {
  local source
  for source in "$googletest"/google{test/src/gtest,mock/src/gmock}-all.cc \
    "$root"/tests/runtime/scenarios/subjects/{roots,loader,holding_plugin}.cpp; do
    compile_for_oldest "$source" -O0
  done
  for source in "$product"/conformance/{main,native_plugin,{native,stale,containers}_test}.cpp \
    "$product"/soak/service{,_test}.cpp; do
    compile_for_oldest "$source" -O2
  done
}

# conform_on VERSION FOLDER CXX_FOLDER: the folders hold that glibc, and a C++ library for it.
conform_on() {
  local loader=$2/ld-linux-x86-64.so.2 name
  "$loader" "$2/libc.so.6" | grep -F "version $1" || die "$2 does not hold glibc $1"
  unpack_tarball
  compile_cases
  conda_prefix "$glibc_work/libdw" elfutils
  local link=("$portable_compiler" "${portable_flags[@]}" -pthread)
  local search=$2:$3:$glibc_prefix/lib:$work:$glibc_work/libdw/lib
  local program=("$glibc_work"/{main,gtest-all,gmock-all}.o "-L$glibc_prefix/lib" -lleakgate -ldl
    "-Wl,--dynamic-linker=$loader,--disable-new-dtags,-rpath,$search" '-Wl,--allow-shlib-undefined')
  cd "$work" || return
  for name in native_plugin holding_plugin; do
    "${link[@]}" -shared "$glibc_work/$name.o" -o "lib$name.so"
  done
  for name in native_test stale_test containers_test roots loader; do
    "${link[@]}" "$glibc_work/$name.o" "${program[@]}" -o $name
    printf '%s: ' $name
    score $name
  done
  "${link[@]}" "$glibc_work"/service{,_test}.o "${program[@]}" -o service
  score_service service
  # The command reads what the library wrote.
  rm -rf reports
  ./native_test --gtest_filter=Leaks.InUnloadedLibrary --leakgate_output=reports >/dev/null || true
  "$loader" --library-path "$search" "$glibc_prefix/bin/leakgate" report reports >report.txt
  grep -m 1 PluginDropsBlock report.txt
  echo "every case is right on glibc $1"
}

sysroot_libraries() { echo "$1/x86_64-conda-linux-gnu/sysroot/lib64"; }

conform_on_sysroot() {
  conda_prefix "$work/sysroot" "sysroot_linux-64=$1"
  conform_on "$1" "$(sysroot_libraries "$work/sysroot")" "$2"
}

# With the C++ library of RHEL 8.
leg_glibc_2_28() { conform_on_sysroot 2.28 "$portable/gcc8/lib"; }
leg_glibc_2_34() { conform_on_sysroot 2.34 "$portable/compiler/x86_64-conda-linux-gnu/lib"; }
leg_glibc_2_39() { conform_on_sysroot 2.39 "$portable/compiler/lib"; }

# From Debian 14, with its C++ library.
leg_glibc_2_43() {
  local libraries=$work/system/usr/lib/x86_64-linux-gnu
  if [[ ! -d $libraries ]]; then
    mkdir -p "$work"/apt/{lists/partial,parts}
    sed '/^$/Q; s/^Suites:.*/Suites: forky/' /etc/apt/sources.list.d/debian.sources \
      >"$work/apt/parts/debian.sources"
    local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/apt/parts"
      -o "Dir::State::Lists=$work/apt/lists" -o "Dir::Cache=$work/apt" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$work/apt" && "${apt[@]}" download libc6 libgcc-s1 libstdc++6)
    unpack_debs "$work/apt" "$work/system"
  fi
  conform_on 2.43 "$libraries" "$libraries"
}

# The usual case: a program that this system's compiler builds.
leg_tarball() {
  unpack_tarball
  check_conformance "$work" "$glibc_prefix" g++ -O2
}
