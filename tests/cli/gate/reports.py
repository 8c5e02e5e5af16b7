"""What the gate's tests share."""

import json
from pathlib import Path
from typing import Any

import jsonschema
from consumer import Result, run
from paths import LEAKGATE, ROOT

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


def leakgate(*arguments: str | Path) -> Result:
    return run(LEAKGATE, *arguments)


def read_report(path: Path) -> Any:
    """Raises unless the report follows the published schema."""
    report = json.loads(path.read_text())
    jsonschema.validate(report, SCHEMA)
    return report


def accepted(baseline: Path) -> dict[str, dict[str, int]]:
    """The cap in bytes, by cause and then by test."""
    return {
        " < ".join(entry["frames"]): {test: cap["bytes"] for test, cap in entry["caps"].items()}
        for entry in json.loads(baseline.read_text())["accepted"]}
