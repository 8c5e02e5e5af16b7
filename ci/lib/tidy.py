"""Runs clang-tidy once on each source file, in parallel, and prints each finding once."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HEADER_SUFFIXES = (".hpp", ".h")
INCLUDE = re.compile(r'^#include [<"](.+)[>"]', re.MULTILINE)
FINDING_START = re.compile(r"^(?=\S.*: (?:error|warning): )", re.MULTILINE)


def write_database(build: Path) -> Path:
    """Keeps one command for each file: clang-tidy would run them all."""
    commands = json.loads((build / "compile_commands.json").read_text())
    first = {command["file"]: command for command in reversed(commands)}
    (build.parent / "compile_commands.json").write_text(json.dumps(list(first.values())))
    return build.parent


def entry_points(files: list[Path]) -> list[Path]:
    """The files less the headers that another of them includes, largest first."""
    included = {name for file in files for name in INCLUDE.findall(file.read_text())}

    def is_included(file: Path) -> bool:
        return any("/".join(file.parts[start:]) in included for start in range(len(file.parts)))

    entries = [f for f in files if f.suffix not in HEADER_SUFFIXES or not is_included(f)]
    return sorted(entries, key=lambda file: -file.stat().st_size)


def check(tidy: str, database: Path, file: Path) -> subprocess.CompletedProcess[str]:
    # A file outside the build, such as an example, borrows the flags of a neighbour.
    flags = [f"-I{Path(folder).resolve()}" for folder in ("include", "plugin", "tests")]
    flags += ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
              "-fno-sanitize=all"]
    if javac := shutil.which("javac"):
        jni = Path(javac).resolve().parents[1] / "include"
        flags += [f"-isystem{jni}", f"-isystem{jni}/linux"]
    if (libraries := file.with_name("libraries.txt")).exists():
        names = re.findall(r"^[^#\s]+", libraries.read_text(), re.MULTILINE)
        folders = subprocess.check_output(["pkg-config", "--cflags-only-I", *names], text=True)
        flags += ["-fPIC", *(f"-isystem{flag[2:]}" for flag in folders.split())]
    if file.suffix in HEADER_SUFFIXES:
        flags += ["-Wno-pragma-once-outside-header", "-Wno-unused-const-variable"]
    command = [tidy, "--quiet", "-p", str(database), *(f"--extra-arg={flag}" for flag in flags)]
    return subprocess.run([*command, str(file)], capture_output=True, text=True, errors="replace")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tidy", required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()

    database = write_database(options.build)
    printed: set[str] = set()
    status = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        files = entry_points(options.files)
        for result in pool.map(lambda file: check(options.tidy, database, file), files):
            if result.returncode == 0:
                continue
            status = 1
            for finding in FINDING_START.split(result.stdout or result.stderr):
                if finding not in printed:
                    printed.add(finding)
                    print(finding, end="", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
