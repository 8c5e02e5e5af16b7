"""Fetches and builds the suites that tests/product/real_suites describes."""

from collections.abc import Iterable
from pathlib import Path

from lib import building

TIMED = ("leveldb", "yaml-cpp", "snappy")
DOWNLOADED = (*TIMED, "re2", "abseil")
ALL = (*DOWNLOADED, "googletest", "googlemock")
SOURCES = building.BUILD / "src"
BUILD = building.BUILD / "real_suites"


def source_of(package: str) -> Path | None:
    files = sorted(SOURCES.glob(f"{package}-*/CMakeLists.txt"))
    return files[-1].parent if files else None


def fetch(packages: Iterable[str] = DOWNLOADED) -> None:
    missing = [package for package in packages if not source_of(package)]
    if missing:
        building.progress(f"Fetching the sources of {', '.join(missing)}")
        SOURCES.mkdir(parents=True, exist_ok=True)
        building.step(building.ROOT / "ci/lib/debian-source", *missing, cwd=SOURCES)


def configure(prefix: Path) -> None:
    building.configure_consumer(
        building.ROOT / "tests/product/real_suites", BUILD, prefix, f"-DSUITE_SOURCES={SOURCES}")


def build(suite: str, checkers: Iterable[str]) -> None:
    building.progress(f"Building {suite}")
    building.build_targets(BUILD, (f"{checker}.{suite}" for checker in checkers))


def program_names(suite: str, checker: str) -> list[str]:
    return sorted(path.name for path in (BUILD / checker / suite).iterdir())


def working_folder(suite: str, scratch: Path) -> Path:
    """snappy's tests read their data from the current folder."""
    return (suite == "snappy" and source_of(suite)) or scratch
