"""Runs clang-tidy on source files, in parallel, and prints each finding once.

Most of a small file's time goes into the headers, so the files that are built together are first
checked as one text. An #include of each would not do: some checks look only at the main file.
Only if that text has a finding, or does not compile, are its files checked one by one.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Result = subprocess.CompletedProcess[str]

HEADER_SUFFIXES = (".hpp", ".h")
INCLUDE = re.compile(r'^#include [<"](.+)[>"]', re.MULTILINE)
USING = re.compile(r"^ *(?:using [\w:]+::|namespace (?=\w+ =))(\w+)", re.MULTILINE)
FINDING_START = re.compile(r"^(?=\S.*: (?:error|warning): )", re.MULTILINE)
# readability-duplicate-include forgets the earlier includes at any change to a macro.
BETWEEN_FILES = "\n#undef LEAKGATE_NEXT_FILE\n"


def write_database(build: Path) -> dict[Path, str]:
    """Writes one command for each file, beside `build`. Names the group that each is built in."""
    commands: dict[Path, dict[str, str]] = {}
    groups: dict[Path, str] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        unit = Path(entry["file"])
        if unit.parent.name == "Unity":
            files, group = [Path(name) for name in INCLUDE.findall(unit.read_text())], str(unit)
        else:
            files, group = [unit], re.findall(r" -o (\S+)/", entry["command"])[0]
        for file in files:
            command = entry["command"].replace(str(unit), str(file))
            commands.setdefault(file, {**entry, "file": str(file), "command": command})
            groups.setdefault(file.resolve(), group)
    (build.parent / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    return groups


def entry_points(files: list[Path]) -> list[Path]:
    """The files less the headers that another of them includes."""
    included = {name for file in files for name in INCLUDE.findall(file.read_text())}

    def is_included(file: Path) -> bool:
        return any("/".join(file.parts[start:]) in included for start in range(len(file.parts)))

    return [f for f in files if f.suffix not in HEADER_SUFFIXES or not is_included(f)]


def has_unused_alias(file: Path) -> bool:
    """In one text with other files, their use of the name would count."""
    text = file.read_text()
    return any(len(re.findall(rf"\b{name}\b", text)) == 1 for name in USING.findall(text))


def batches(files: list[Path], groups: dict[Path, str]) -> list[list[Path]]:
    """The files that can be checked as one text, largest first."""
    together = defaultdict(list)
    for file in files:
        group = None if has_unused_alias(file) else groups.get(file)
        settings = next(folder for folder in file.parents if (folder / ".clang-tidy").exists())
        together[group or file, settings].append(file)
    return sorted(together.values(), key=lambda batch: -sum(f.stat().st_size for f in batch))


def check(tidy: list[str], file: Path) -> Result:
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
    command = [*tidy, *(f"--extra-arg={flag}" for flag in flags), str(file)]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def check_as_one(tidy: list[str], files: list[Path]) -> Result:
    """The text stands in for the first file, and so gets its flags and its settings."""
    with tempfile.TemporaryDirectory() as folder:
        text, overlay = Path(folder, "text"), Path(folder, "overlay")
        text.write_text(BETWEEN_FILES.join(file.read_text() for file in files))
        stand_in = {"type": "file", "name": str(files[0]), "external-contents": str(text)}
        overlay.write_text(
            json.dumps({"version": 0, "use-external-names": False, "roots": [stand_in]}))
        return check([*tidy, f"--vfsoverlay={overlay}"], files[0])


def failures(tidy: list[str], files: list[Path]) -> list[Result]:
    if len(files) > 1 and check_as_one(tidy, files).returncode == 0:
        return []
    results = (check(tidy, file) for file in files)
    return [result for result in results if result.returncode != 0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tidy", required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("files", type=lambda name: Path(name).resolve(), nargs="+")
    options = parser.parse_args()

    work = batches(entry_points(options.files), write_database(options.build))
    tidy = [options.tidy, "--quiet", "-p", str(options.build.parent)]
    printed: set[str] = set()
    with ThreadPoolExecutor(options.jobs) as pool:
        for results in pool.map(lambda files: failures(tidy, files), work):
            for result in results:
                for finding in FINDING_START.split(result.stdout or result.stderr):
                    if finding not in printed:
                        printed.add(finding)
                        print(finding, end="", flush=True)
    return 1 if printed else 0


if __name__ == "__main__":
    sys.exit(main())
