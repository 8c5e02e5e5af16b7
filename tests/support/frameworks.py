"""How to drive a program of Catch2, doctest or Boost.Test, and read its JUnit output."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree


@dataclass(frozen=True)
class Framework:
    name: str
    junit_flags: tuple[str, ...]  # They send the XML to standard output.
    file_flag: str  # Followed by a path, it sends the XML there.
    select_flag: str  # Followed by a test's name.
    shuffle_flags: tuple[str, ...]  # The last is followed by a seed.

    def shuffle(self, seed: int) -> list[str]:
        return [*self.shuffle_flags[:-1], f"{self.shuffle_flags[-1]}{seed}"]


CATCH2 = Framework("catch2", ("--reporter=junit",), "--out=", "", ("--order=rand", "--rng-seed="))
DOCTEST = Framework("doctest", ("--reporters=junit",), "--out=", "--test-case=",
                    ("--order-by=rand", "--rand-seed="))
BOOST_TEST = Framework("boost_test", ("--log_format=JUNIT", "--report_level=no"), "--log_sink=",
                       "--run_test=", ("--random=",))


def read_junit(xml: str) -> dict[str, list[str]]:
    """The texts of the failures and errors, for each test case in the XML."""
    cases: dict[str, list[str]] = {}
    for case in ElementTree.fromstring(xml).iter("testcase"):
        cases.setdefault(case.attrib["name"], []).extend(
            problem.text or "" for problem in case if problem.tag in ("failure", "error"))
    return cases


@dataclass
class Run:
    status: int
    output: str
    cases: dict[str, list[str]]

    @property
    def failed(self) -> set[str]:
        return {name for name, problems in self.cases.items() if problems}


def run_tests(framework: Framework, program: Path, *arguments: str, cwd: Path | None = None,
              environment: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        xml = Path(folder, "junit.xml")
        process = subprocess.run(
            [program, *framework.junit_flags, f"{framework.file_flag}{xml}", *arguments],
            cwd=cwd, env={**os.environ, **(environment or {})}, timeout=600, errors="replace",
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        text = xml.read_text(errors="replace") if xml.exists() else ""
    return Run(process.returncode, process.stdout, read_junit(text) if text else {})
