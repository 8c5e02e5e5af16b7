"""What the tests of `leakgate run` share."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from paths import LEAKGATE, SUBJECTS
from scratch_folder import FolderTest

ENDINGS = SUBJECTS / "run_endings"
HEAP_SHAPES = SUBJECTS / "run_heap_shapes"
OWN_STATUS = 7


class RunTest(FolderTest):
    def run_(
        self, *arguments: str | Path, status: int = 0, **environment: str
    ) -> subprocess.CompletedProcess[str]:
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        return self.call(
            LEAKGATE, "run", "--output", "out", *arguments, status=status, stdin="", **environment)

    def start(self, *arguments: str | Path) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            (LEAKGATE, "run", "--output", "out", *arguments), cwd=self.folder, text=True,
            env={**os.environ, "TMPDIR": str(self.folder)},
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def reports(self) -> list[Any]:
        return [json.loads(path.read_text()) for path in (self.folder / "out").glob("*.json")]

    def lost(self) -> list[int]:
        """The bytes that each report's program has lost, sorted."""
        return sorted(
            sum(finding["bytes"] for scope in report["scopes"] if scope["scope"] == "program"
                for finding in scope.get("findings", []))
            for report in self.reports())

    def compile(self, name: str, source: str, *flags: str) -> str:
        self.call("g++", self.write(name + ".cpp", source), "-o", name, *flags)
        return "./" + name
