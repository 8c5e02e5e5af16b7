"""Starts a service that takes commands on its standard input, and attaches to it."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from paths import LEAKGATE, SUBJECTS, TREE

SERVER = str(SUBJECTS / "attach_server")
AGENT = str(TREE / "lib/libleakgate-agent.so")
WITHOUT_PTRACE = str(SUBJECTS / "without_ptrace")


class Service:
    def __init__(self, command: Sequence[str] = (SERVER,), user: int | None = None,
                 **variables: str) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, user=user,
            group=user, env={**os.environ, **variables})
        self.pid = self.process.pid
        self.ask("serve")

    def __enter__(self) -> "Service":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def tell(self, command: str, count: int = 0) -> None:
        print(command, count, file=self.process.stdin, flush=True)

    def answer(self) -> int:
        assert self.process.stdout
        return int(self.process.stdout.readline())

    def ask(self, command: str, count: int = 0) -> int:
        self.tell(command, count)
        return self.answer()


@dataclass
class Outcome:
    folder: Path
    status: int = -1
    text: str = ""
    errors: str = ""
    lost: list[dict[str, Any]] = field(default_factory=list)
    outstanding: list[dict[str, Any]] = field(default_factory=list)


def groups_of(path: Path) -> list[dict[str, Any]]:
    report = subprocess.check_output([LEAKGATE, "report", path, "--format", "json"])
    return list(json.loads(report)["groups"])


def attach_command(pid: int, *flags: str) -> list[str]:
    return [LEAKGATE, "attach", "--pid", str(pid), *flags]


@contextlib.contextmanager
def attached(pid: int, launcher: Sequence[str] = (), ends: bool = False) -> Iterator[Outcome]:
    """Records during the block. The outcome is filled in afterwards. `ends`: the command will
    end by itself, and Ctrl-C would race with that."""
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            [*launcher, *attach_command(pid, "--output", folder)], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as command:
        outcome = Outcome(Path(folder))
        try:
            assert command.stderr
            first_line = command.stderr.readline()
            assert "until Ctrl-C" in first_line, first_line
            yield outcome
        finally:
            if not ends:
                command.send_signal(signal.SIGINT)
            outcome.text, outcome.errors = command.communicate(timeout=300)
        outcome.status = command.returncode
        for report in outcome.folder.glob("*.json"):
            assert report.stat().st_mode & 0o077 == 0, "other users can read the report"
            outcome.lost = groups_of(report)
        for snapshot in sorted(outcome.folder.glob("*.heap"))[-1:]:
            outcome.outstanding = groups_of(snapshot)


def blocks_from(groups: list[dict[str, Any]], function: str) -> int:
    return sum(group["blocks"] for group in groups
               if any(function in frame["function"] for frame in group["frames"]))
