"""What the tests of `leakgate test` and of the option `children` share."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from paths import LEAKGATE, SUBJECTS
from running import ENDINGS, RunTest

PREBUILT = SUBJECTS / "prebuilt"
STRIPPED = SUBJECTS / "prebuilt_stripped"
LINKED = SUBJECTS / "prebuilt_linked"
LINKED_AUTOMATICALLY = SUBJECTS / "prebuilt_automatic"


class PrebuiltTest(RunTest):
    def check(
        self, *arguments: str | Path, status: int = 0, **environment: str
    ) -> subprocess.CompletedProcess[str]:
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        return self.call(LEAKGATE, "test", "--output", "out", *arguments, status=status, stdin="",
                         HELPER=str(ENDINGS), GTEST_OUTPUT="json:results.json", **environment)

    def results(self) -> dict[str, Any]:
        """GoogleTest's own record of each test."""
        suites = json.loads((self.folder / "results.json").read_text())["testsuites"]
        return {f"{s['name']}.{t['name']}": t for s in suites for t in s["testsuite"]}

    def failures(self) -> dict[str, str]:
        return {name: "".join(failure["failure"] for failure in result["failures"])
                for name, result in self.results().items() if "failures" in result}

    def leaks(self) -> dict[str, int]:
        """The bytes that the stored reports charge to each scope."""
        return {scope["name"]: sum(finding["bytes"] for finding in scope["findings"])
                for report in self.reports() for scope in report["scopes"] if scope["findings"]}
