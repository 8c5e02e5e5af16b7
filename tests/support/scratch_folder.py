"""Runs the command and other tools in a folder of the test's own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from paths import LEAKGATE


class FolderTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def call(
        self, *command: str | Path, status: int = 0, stdin: str = "", **environment: str
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            command, cwd=self.folder, env={**os.environ, **environment}, input=stdin,
            capture_output=True, text=True, timeout=120)
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}{result.stderr}")
        return result

    def json(self, *arguments: str | Path, **environment: str) -> Any:
        command = (LEAKGATE, *arguments, "--format", "json")
        return json.loads(self.call(*command, status=0, stdin="", **environment).stdout)
