# shellcheck shell=bash
# shellcheck disable=SC2154  # common.sh sets root.
# Builds the conformance cases as a user would, by hand against an installed leakgate.

# build_conformance FOLDER PREFIX COMPILER [FLAG...]
build_conformance() {
  local folder=$1 prefix=$2 cases=$root/tests/product/conformance
  local compile=("$3" -std=c++17 -g "${@:4}")
  mkdir -p "$folder"
  "${compile[@]}" -fPIC "$cases/native_plugin.cpp" -shared -o "$folder/libnative_plugin.so"
  local link=("$cases/main.cpp" "-I$prefix/include" "-L$prefix/lib" "-Wl,-rpath,$prefix/lib:\$ORIGIN"
    -lleakgate -lgmock -lgtest)
  "${compile[@]}" "$cases/native_test.cpp" "${link[@]}" -o "$folder/native_test"
  "${compile[@]}" "$cases"/{stale,containers}_test.cpp "${link[@]}" -o "$folder/stale_test"
  "${compile[@]}" "$cases"/{why,clues}_test.cpp "${link[@]}" -o "$folder/why_test"
}

# Takes the same arguments. Fails unless every verdict is right.
check_conformance() {
  build_conformance "$@" && "$root/tests/product/conformance/score" "$1/native_test" &&
    "$root/tests/product/conformance/score" "$1/stale_test" &&
    "$root/tests/product/conformance/score" "$1/why_test"
}
