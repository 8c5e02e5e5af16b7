"""Builds five libraries so that the variable REMOVED_RELEASE leaves out one of their releases."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lib import building, suites

LIBRARIES = {"leveldb": ".", "re2": "re2", "yaml-cpp": "src", "cjson": ".", "libyaml": "src"}
SUFFIXES = (".c", ".cc", ".cpp", ".h")
WORK = building.BUILD / "removed_releases"
POINTER = r"(?P<pointer>[^;\n]+)"
FREE = r"(?:std::|::)?(?:free|fclose)|yaml_free|cJSON_free|cJSON_Delete|[\w.>-]+deallocate"
OBJECT = r"(?P<pointer>\b[\w\[\]().>-]+)"
RELEASES = (
    (rf"(?P<verb>\bdelete(?: ?\[\])?) {POINTER};", r"\g<verb> released"),
    (rf"(?<![\w.>:])(?P<verb>{FREE})\({POINTER}\);", r"\g<verb>(released)"),
    (rf"{OBJECT}->(?P<verb>Unref|Decref)\(\);", r"released->\g<verb>()"),
)
QUIET = {"BENCHMARK_FILTER": "^$"}  # leveldb's db_test runs its benchmarks before any test.
MOST_SECONDS = 0.5  # For a test. A stress test with a leak in it can take many minutes.


@dataclass
class Release:
    place: str
    statement: str
    function: str = ""
    tests: list[tuple[float, Path, str]] = field(default_factory=list)  # With seconds and program.


def make_switchable(line: str, place: str, releases: list[Release]) -> str:
    declaration = "__auto_type" if ".c:" in place else "auto*"
    for pattern, statement in RELEASES:
        match = re.search(pattern, line)
        if match and re.fullmatch(r"\s+((if \(.*\)|else) )?", line[:match.start()]):
            releases.append(Release(place, match[0]))
            return line.replace(match[0], match.expand(
                rf"do {{ {declaration} released = \g<pointer>; if (!IsReleaseRemoved("
                rf"{len(releases) - 1}, released, __PRETTY_FUNCTION__)) {statement}; "
                r"} while (0);"))
    return line


def rewrite_sources() -> list[Release]:
    releases: list[Release] = []
    for source in sorted(suites.SOURCES.glob("*/CMakeLists.txt")):
        copy = WORK / "src" / source.parent.name
        if not copy.exists():
            shutil.copytree(source.parent, copy, symlinks=True)
    for library, folder in LIBRARIES.items():
        root = suites.source_of(library) or sys.exit(f"The source of {library} is missing")
        for file in sorted((root / folder).rglob("*")):
            name = file.relative_to(root)
            if file.suffix not in SUFFIXES or re.search("test|bench|fuzz", str(name)):
                continue
            text = "".join(make_switchable(line, f"{library}/{name}:{number}", releases)
                           for number, line in enumerate(file.read_text().splitlines(True), 1))
            if text != (copy := WORK / "src" / root.name / name).read_text():
                copy.write_text(text)
    return releases


def run(program: Path, variables: dict[str, str], *flags: str) -> tuple[str, dict[str, float]]:
    """Gives the output, and each test's seconds."""
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.run(
            ["timeout", "900", program, "--gtest_output=json:results.json", *flags], cwd=folder,
            env={**os.environ, **QUIET, "TEST_TMPDIR": folder, **variables}, errors="replace",
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
        results = Path(folder, "results.json")
        ran = json.loads(results.read_text(errors="replace")) if results.exists() else {}
    return output, {f"{suite['name']}.{test['name']}": float(test["time"].rstrip("s"))
                    for suite in ran.get("testsuites", []) for test in suite["testsuite"]}


def find_tests(programs: Path, releases: list[Release]) -> None:
    for program in sorted(programs.iterdir()):
        kept = WORK / f"{program.parent.name}.{program.name}.json"
        if not kept.exists():
            building.progress(f"Listing what {program.name} reaches")
            kept.write_text(json.dumps(run(program, {"LEAKGATE_ENABLED": "0"})))
        output, seconds = json.loads(kept.read_text())
        for number, test, function in re.findall(r"^reaches\t(\d+)\t(.+)\t(.+)$", output, re.M):
            releases[int(number)].function = function
            if seconds.get(test, MOST_SECONDS) < MOST_SECONDS:
                releases[int(number)].tests.append((seconds[test], program, test))


def reached(tree: Path, prefix: Path, libraries: Iterable[str], *flags: str) -> dict[int, Release]:
    """Builds in `tree`, and gives by their numbers the releases that quick tests reach."""
    suites.fetch((*suites.DOWNLOADED, *LIBRARIES))
    releases = rewrite_sources()
    building.configure_consumer(building.ROOT / "tests/product/real_suites", tree, prefix, *flags,
                                f"-DSUITE_SOURCES={WORK / 'src'}", "-DSWITCHABLE_RELEASES=ON")
    for library in libraries:
        building.progress(f"Building {library}")
        building.build_targets(tree, [f"leakgate.{library}"])
        find_tests(tree / "leakgate" / library, releases)
    return {number: release for number, release in enumerate(releases) if release.tests}


def draw(releases: dict[int, Release], seed: int, count: int) -> list[int]:
    return sorted(random.Random(seed).sample(list(releases), min(count, len(releases))))
