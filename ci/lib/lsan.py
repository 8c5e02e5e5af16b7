"""Runs a program that is linked with leakgate under LeakSanitizer instead."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lib import running

LEAK = re.compile(r"^(Direct|Indirect) leak of (\d+) byte.*\n(?:    #.*\n)*", re.MULTILINE)
# As under leakgate, so that both see the same blocks.
POOLS_OFF = ("G_SLICE=always-malloc", "PYTHONMALLOC=malloc", "GLIBCXX_FORCE_NEW=1")
RUNTIMES = re.compile(r"liblsan|libleakgate|libc\.so|libstdc\+\+")


@dataclass(frozen=True)
class Leak:
    text: str
    size: int
    site: tuple[str, int] | None  # The module and offset of a direct leak's own caller.


def output(
    command: Sequence[str | Path], cwd: Path, variables: Mapping[str, str], options: str = ""
) -> str:
    library = subprocess.check_output(["g++", "-print-file-name=liblsan.so"], text=True).strip()
    # Older sanitizer runtimes cannot start under the address randomisation of newer kernels. Only
    # the direct caller is asked for, because the unwinder that needs no frame pointers deadlocks.
    launcher = ["setarch", "-R", "env", f"LD_PRELOAD={library}", "LEAKGATE_ENABLED=0",
                *POOLS_OFF, f"LSAN_OPTIONS=symbolize=0:malloc_context_size=2:{options}"]
    run = running.run([*launcher, *command], cwd, variables, 1800)
    if run.timed_out or "LeakSanitizer has encountered a fatal error" in run.output:
        sys.exit(f"LeakSanitizer gave no verdict on {command}:\n{run.output[-2000:]}")
    return run.output


def objects(text: str) -> list[tuple[int, int]]:
    """The address and the size of each block, in output with the option report_objects."""
    return [(int(address, 16), int(size))
            for address, size in re.findall(r"^(0x\w+) \((\d+) bytes\)$", text, re.MULTILINE)]


def leaks(command: Sequence[str | Path], cwd: Path, variables: Mapping[str, str]) -> list[Leak]:
    found = []
    for leak in LEAK.finditer(output(command, cwd, variables)):
        sites = [(Path(module).name, int(offset, 16))
                 for module, offset in re.findall(r"\((\S+)\+0x(\w+)\)", leak[0])
                 if not RUNTIMES.search(module)]
        site = sites[0] if sites and leak[1] == "Direct" else None
        found.append(Leak(leak[0], int(leak[2]), site))
    return found


def findings(
    command: Sequence[str | Path], cwd: Path, variables: Mapping[str, str]
) -> list[dict[str, Any]]:
    """leakgate's own, from another run."""
    with tempfile.TemporaryDirectory() as folder:
        running.run(command, cwd, {**variables, "LEAKGATE_OUTPUT": folder}, 1800)
        return [finding for report in Path(folder).glob("*.json")
                for scope in json.loads(report.read_text())["scopes"]
                for finding in scope.get("findings", [])]


def not_among(theirs: list[Leak], ours: list[dict[str, Any]]) -> list[Leak]:
    """A finding has no stacks for the blocks that it holds, so those are compared in bytes."""
    if sum(leak.size for leak in theirs) > sum(finding["bytes"] for finding in ours):
        return theirs
    sites = {(Path(frame.get("module", "")).name, frame.get("offset"))
             for finding in ours for frame in finding["frames"]}
    return [leak for leak in theirs if leak.site is not None and leak.site not in sites]
