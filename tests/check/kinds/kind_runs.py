"""Runs the scenario program and splits its output by test."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from paths import SUBJECTS

PROGRAM = str(SUBJECTS / "kinds_scenarios")
SECTION = re.compile(
    r"^\[ RUN      \] (\S+)\n(.*?)^\[ +(OK|FAILED|SKIPPED) +\] \1\b", re.MULTILINE | re.DOTALL)


@dataclass
class Outcome:
    name: str
    text: str
    failed: bool


@dataclass
class Run:
    status: int
    output: str

    @property
    def outcomes(self) -> list[Outcome]:
        return [Outcome(name, text, verdict == "FAILED")
                for name, text, verdict in SECTION.findall(self.output)]


def run(*command: str | Path) -> Run:
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(("LEAKGATE_", "GTEST_"))}
    result = subprocess.run(command, env=environment, errors="replace", timeout=300,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return Run(result.returncode, result.stdout)


def run_scenarios(names: str, fail_on: str, *flags: str, program: str | Path = PROGRAM) -> Run:
    return run(program, f"--gtest_filter={names}", f"--leakgate_fail_on={fail_on}", *flags)
