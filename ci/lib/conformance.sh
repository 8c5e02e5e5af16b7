# shellcheck shell=bash
# shellcheck disable=SC2154  # common.sh sets root.
# Builds the conformance cases as a user would, by hand against an installed leakgate.

product=$root/tests/product

score() { "$product/conformance/score" "$1"; }
score_service() { PYTHONPATH=$root/ci python3 -B -m lib.service "$1"; }

# build_program PROGRAM PREFIX COMPILER [ARGUMENT...]: the arguments name its sources too.
build_program() {
  mkdir -p "$(dirname "$1")"
  "$3" -std=c++17 -g "-I$root/tests" "-I$2/include" "${@:4}" "-L$2/lib" \
    "-Wl,-rpath,$2/lib:\$ORIGIN" -lleakgate -pthread -o "$1"
}

build_tests() { build_program "$@" "$product/conformance/main.cpp" -lgmock -lgtest; }

# The others take FOLDER PREFIX COMPILER [FLAG...].
build_conformance() {
  local cases=$product/conformance
  build_tests "$1/native_test" "${@:2}" "$cases/native_test.cpp" &&
    "${@:3}" -g -fPIC "$cases/native_plugin.cpp" -shared -o "$1/libnative_plugin.so" &&
    build_tests "$1/stale_test" "${@:2}" "$cases"/{stale,containers}_test.cpp &&
    build_tests "$1/why_test" "${@:2}" "$cases"/{why,clues}_test.cpp
}

build_service() { build_tests "$1/service" "${@:2}" "$product"/soak/service{,_test}.cpp; }

check_generated() {
  build_program "$1/generated" "${@:2:2}" "$product"/generated/*.cpp "${@:4}" &&
    "$product/generated/score" --checks 5000 "$1/generated"
}

# Fails unless every verdict is right.
check_conformance() {
  build_conformance "$@" && score "$1/native_test" && score "$1/stale_test" &&
    score "$1/why_test" && check_generated "$@" && build_service "$@" && score_service "$1/service"
}
