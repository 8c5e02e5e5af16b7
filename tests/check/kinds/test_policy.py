"""The opt-in kinds pass through thresholds, suppressions, reports, the baseline and the gate."""

import json
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

from kind_runs import Run, run, run_scenarios
from paths import LEAKGATE


class Case(NamedTuple):
    kind: str
    test: str
    function: str
    size: int
    other_cause: str

    def run(self, *flags: str, test: str = "") -> Run:
        rounds = 3 if self.kind == "growing" else 1
        return run_scenarios(test or self.test, self.kind, f"--gtest_repeat={rounds}", *flags)


CASES = (
    Case("retained", "RetainedFails.Global", "Register", 188, "RetainedFails.ThreadLocal"),
    Case("growing", "GrowingFails.Singleton", "Journal::Record", 148, "GrowingFails.Realloc"),
    Case("fd", "FdFails.File", "OpenLog", 0, "FdFails.Event"),
    Case("thread", "ThreadFails.NeverJoined", "Fails_NeverJoined", 0, "ThreadFails.C11NeverJoined"),
    Case("mmap", "MmapFails.Anonymous", "MapArena", 65536, "MmapFails.File"),
)


class Policy(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def assert_status(self, result: Run, status: int) -> str:
        self.assertEqual(result.status, status, result.output)
        return result.output

    def suppressing(self, function: str) -> str:
        rules = self.folder / "leaks.supp"
        rules.write_text(f"leak:{function}\n")
        return f"--leakgate_suppressions={rules}"

    def test_thresholds_apply_to_what_has_a_size(self) -> None:
        for case in CASES:
            for option in ("threshold", "stack_threshold"):
                with self.subTest(kind=case.kind, option=option):
                    if case.size == 0:
                        self.assert_status(case.run(f"--leakgate_{option}=1MiB"), 1)
                        continue
                    self.assert_status(case.run(f"--leakgate_{option}={case.size - 1}"), 1)
                    self.assert_status(case.run(f"--leakgate_{option}={case.size}"), 0)

    def test_suppressions(self) -> None:
        for case in CASES:
            with self.subTest(case.kind):
                rules = self.suppressing(case.function)
                self.assertNotIn("unused", self.assert_status(case.run(rules), 0))
                self.assert_status(case.run(rules, test=case.other_cause), 1)

    def test_a_suppressed_holder_covers_what_it_holds(self) -> None:
        rules = self.suppressing("MakeOwner")
        self.assert_status(run_scenarios("RetainedFails.ThroughAnOlderBlock", "retained", rules), 0)

    def test_report_baseline_and_gate(self) -> None:
        for case in CASES:
            with self.subTest(case.kind):
                old, new, baseline = (self.folder / f"{case.kind}.{n}" for n in ("a", "b", "json"))
                self.assert_status(case.run(f"--leakgate_output={old}"), 1)
                report = self.assert_status(run(LEAKGATE, "report", old, "--format", "json"), 0)
                (group,) = json.loads(report)["groups"]
                self.assertEqual((group["kind"], group["bytes"], group["tests"]),
                                 (case.kind, case.size, [case.test]))
                text = self.assert_status(run(LEAKGATE, "report", old), 0)
                self.assertRegex(text, "Held by the global|is /dev/null|never joined|It maps")
                self.assert_status(run(LEAKGATE, "gate", old), 1)

                self.assert_status(run(LEAKGATE, "baseline", old, "-o", baseline), 0)
                self.assert_status(run(LEAKGATE, "gate", old, "--baseline", baseline), 0)
                self.assert_status(case.run(f"--leakgate_baseline={baseline}"), 0)
                self.assert_status(case.run(f"--leakgate_output={new}", test=case.other_cause), 1)
                self.assert_status(run(LEAKGATE, "gate", new, "--baseline", baseline), 1)

    def test_reports_carry_each_tests_allocations(self) -> None:
        self.assert_status(run_scenarios("Totals.*", "lost", f"--leakgate_output={self.folder}"), 0)
        (report,) = self.folder.glob("*.json")
        totals = {scope["name"]: scope["allocations"]
                  for scope in json.loads(report.read_text())["scopes"] if "allocations" in scope}
        # Both include the fixture. Starting a thread takes a few small blocks.
        more = {key: totals["Totals.ThreeBlocks"][key] - empty
                for key, empty in totals["Totals.Empty"].items()}
        self.assertIn(more["blocks"], range(3, 8))
        self.assertIn(more["bytes"], range(100_000, 101_000))
        self.assertIn(more["peak_bytes"], range(79_000, 81_000))
