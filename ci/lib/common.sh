# shellcheck shell=bash
# Shared by the shell scripts in ci/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Everything that the scripts build or download goes below this folder.
# shellcheck disable=SC2034  # The scripts use it.
build=${LEAKGATE_BUILD_DIR:-$root/build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL=$jobs

die() {
  echo "$(basename "$0"): $*" >&2
  exit 2
}

heading() { printf '\n== %s\n' "$*"; }

# Prints the comment that opens the script, when the first argument asks for help.
offer_help() {
  if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    exit 0
  fi
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output status=0
  output=$("$@" 2>&1) || status=$?
  if ((status != 0)); then echo "$output" >&2; fi
  return "$status"
}

# configure SOURCE BUILD [CMAKE_ARGUMENT...]. A folder that is already set up keeps its generator.
configure() { CMAKE_GENERATOR=Ninja quietly cmake -S "$1" -B "$2" "${@:3}"; }

# conda_prefix FOLDER PACKAGE... installs packages from conda-forge, unless the folder exists.
conda_prefix() {
  command -v micromamba >/dev/null || die "this needs micromamba"
  [[ -d $1 ]] || micromamba create -q -y -p "$1" -c conda-forge "${@:2}"
}
