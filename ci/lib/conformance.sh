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

# Takes the same arguments. Builds and scores the service and the generated programs.
check_long_lived_programs() {
  local folder=$1 prefix=$2 product=$root/tests/product
  local compile=("$3" -std=c++17 -g "${@:4}" "-I$root/tests" "-I$prefix/include")
  local link=("-L$prefix/lib" "-Wl,-rpath,$prefix/lib" -lleakgate -pthread)
  "${compile[@]}" "$product"/soak/service{,_test}.cpp "$product/conformance/main.cpp" "${link[@]}" \
    -lgmock -lgtest -o "$folder/service" &&
    PYTHONPATH=$root/ci python3 -B -m lib.service "$folder/service" &&
    "${compile[@]}" "$product"/generated/*.cpp "${link[@]}" -o "$folder/generated" &&
    "$product/generated/score" --checks 5000 "$folder/generated"
}

# Takes the same arguments. Fails unless every verdict is right.
check_conformance() {
  build_conformance "$@" && "$root/tests/product/conformance/score" "$1/native_test" &&
    "$root/tests/product/conformance/score" "$1/stale_test" &&
    "$root/tests/product/conformance/score" "$1/why_test" && check_long_lived_programs "$@"
}
