"""What the gate makes of ordinary changes to a project that has a baseline."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any

from consumer import Result, failed_tests, run
from paths import SUBJECTS
from reports import accepted, leakgate

PARSER = "NewNode < ParseTerm < Parse"
ADDED = {"GTEST_ALSO_RUN_DISABLED_TESTS": "1"}


class Changes(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.reports = self.folder / "reports"
        self.baseline = self.folder / "leaks.json"
        self.run_tests()
        self.update("--reason", "Ticket 7", "--expires", "2999-12-31")

    def run_tests(self, **changes: str) -> Result:
        shutil.rmtree(self.reports, ignore_errors=True)
        return self.run_too(SUBJECTS / "changing_test", **changes)

    def run_too(self, program: Path, **changes: str) -> Result:
        baseline = [f"--leakgate_baseline={self.baseline}"] if self.baseline.exists() else []
        return run(program, f"--leakgate_output={self.reports}", *baseline, cwd=".", **changes)

    def update(self, *flags: str) -> str:
        result = leakgate("baseline", self.reports, "-o", self.baseline, *flags)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def gate(self, status: int, *texts: str, strict: bool = False) -> str:
        result = leakgate("gate", self.reports, "--baseline", self.baseline, *["--strict"] * strict)
        self.assertEqual(result.returncode, status, result.stdout)
        for text in texts:
            self.assertIn(text, result.stdout)
        return result.stdout

    def view(self, form: str) -> Any:
        return json.loads(
            leakgate("report", self.reports, "--baseline", self.baseline, "-f", form).stdout)

    def entries(self) -> dict[str, Any]:
        return {entry["frames"][0]: entry
                for entry in json.loads(self.baseline.read_text())["accepted"]}

    def test_a_clean_test_that_reaches_an_accepted_cause_is_new(self) -> None:
        before = {issue["fingerprint"] for issue in self.view("gitlab")}
        result = self.run_tests(NEW_BUG="1")
        self.assertEqual(failed_tests(result), {"Parser.WasClean"})
        self.assertIn("in other tests, but it was absent here", result.stdout)
        output = self.gate(1, "1 new, 2 accepted", "In Parser.WasClean: 100 bytes")
        self.assertNotIn("Ticket 7", output)
        new = [group for group in self.view("json")["groups"] if group["status"] == "new"]
        self.assertEqual([(group["tests"], group["bytes"]) for group in new],
                         [(["Parser.WasClean"], 100)])
        self.assertEqual([issue["severity"] for issue in self.view("gitlab")
                          if issue["fingerprint"] not in before], ["critical"])
        self.update("--tighten")
        self.gate(1, "1 new")
        self.assertIn("1 raised", self.update())
        self.gate(0, strict=True)

    def test_an_entry_can_hold_for_any_test(self) -> None:
        self.baseline.write_text(
            self.baseline.read_text().replace('"caps"', '"any_test": true, "caps"'))
        self.update("--tighten")
        self.assertEqual(self.run_tests(NEW_BUG="1").returncode, 0)
        self.gate(0, strict=True)

    def test_an_unseen_test_passes_and_is_listed_unless_strict(self) -> None:
        self.assertEqual(self.run_tests(**ADDED).returncode, 0)
        for _ in ("before tightening", "and after"):
            self.gate(0, "never seen (--strict fails them):\n  Parser.DISABLED_Added: 100 bytes")
            self.gate(1, "In Parser.DISABLED_Added", "1 unseen", strict=True)
            self.update("--tighten")
        self.update()
        self.assertNotIn("never seen", self.gate(0, strict=True))

    def test_strict_fails_a_fixed_entry_until_it_is_tightened(self) -> None:
        self.run_tests(FIXED="1")
        self.gate(0, "1 fixed")
        self.gate(1, "still in the baseline:\n  LoadConfig", "--tighten", strict=True)
        self.assertIn("accepted until 2999-12-31: Ticket 7", self.update("--tighten"))
        self.gate(0, strict=True)

    def test_a_rename_keeps_the_reason_and_the_date(self) -> None:
        original = self.baseline.read_text()
        self.assertIn("--renames", self.run_tests(RENAMED="1").stdout)
        self.gate(1, "Renamed from LoadConfig", "Causes: 1 renamed, 1 accepted.",
                  f"baseline {self.reports} -o {self.baseline} --renames")
        self.assertIn("not fixed but renamed", self.update("--tighten"))
        self.assertEqual(self.baseline.read_text(), original)
        for flags in (["--renames"], ["--reason", "Another"]):
            self.baseline.write_text(original)
            self.assertIn("0 added, 0 raised, 0 lowered, 0 removed, 1 renamed", self.update(*flags))
            self.assertEqual(
                {name: (each["reason"], each["expires"]) for name, each in self.entries().items()},
                dict.fromkeys(["NewNode", "ReadSettings"], ("Ticket 7", "2999-12-31")))
            self.gate(0, strict=True)

    def test_accepting_a_rename_accepts_nothing_else(self) -> None:
        self.run_tests(RENAMED="1", NEW_BUG="1")
        self.gate(1, "1 new, 1 renamed", "add --renames")
        self.update("--renames")
        self.gate(1, "1 new, 2 accepted")

    def test_a_rename_in_a_run_of_some_tests_covers_the_others(self) -> None:
        self.run_tests(RENAMED="1", GTEST_FILTER="Config.Loads")
        self.update("--renames")
        self.assertEqual(self.run_tests(RENAMED="1").returncode, 0)

    def test_another_size_is_no_rename(self) -> None:
        self.run_tests(RENAMED="1", ONE_MORE="1")
        self.gate(1, "1 new, 1 accepted, 1 fixed")
        self.assertIn("removed the entry for LoadConfig", self.update())

    def test_known_tests_without_a_report_are_counted(self) -> None:
        self.assertNotIn("no report has", self.gate(0))
        self.run_tests(GTEST_FILTER="-Parser.WasClean")
        self.gate(0, "no report has: 1.")
        self.assertIn("forgotten with their caps: 1", self.update("--prune"))
        self.assertNotIn("no report has", self.gate(0))

    def test_a_cap_by_blocks_is_offered_when_only_the_bytes_grew(self) -> None:
        self.run_tests(LONGER_PATH="1", ONE_MORE="1")
        self.assertNotIn("blocks_only", self.gate(1, "1 grown"))
        self.assertIn("Only the bytes grew", self.run_tests(LONGER_PATH="1").stdout)
        self.gate(1, f"-o {self.baseline} --blocks-only")
        self.update("--blocks-only")
        self.assertEqual({name: "blocks_only" in entry for name, entry in self.entries().items()},
                         {"LoadConfig": True, "NewNode": False})
        self.run_tests()
        self.update("--tighten")
        self.assertEqual(self.run_tests(LONGER_PATH="1").returncode, 0)
        self.run_tests(ONE_MORE="1")
        self.gate(1, "the baseline accepts 1 block of any size")

    def test_tests_of_one_name_in_two_programs_stay_apart(self) -> None:
        other = Path(shutil.copy(SUBJECTS / "changing_test", self.folder / "other_test"))
        shutil.rmtree(self.reports)
        self.run_too(other, FEWER="1", NEW_BUG="1")
        self.update()
        self.assertEqual(accepted(self.baseline)[PARSER], {
            "Parser.OldBug@changing_test": 5000, "Parser.OldBug@other_test": 500,
            "Parser.WasClean@other_test": 100})
        self.assertEqual(failed_tests(self.run_tests(NEW_BUG="1")), {"Parser.WasClean"})
        (self.folder / "link").symlink_to(other)
        self.assertEqual(failed_tests(self.run_too(self.folder / "link")), {"Parser.OldBug"})
        self.gate(1, "8 tests checked", "In Parser.OldBug@other_test: 5,000 bytes",
                  "In Parser.WasClean@changing_test")

    def test_a_renamed_program_keeps_each_tests_cap(self) -> None:
        other = Path(shutil.copy(SUBJECTS / "changing_test", self.folder / "other_test"))
        self.assertEqual(self.run_too(other).returncode, 0)
        self.assertEqual(failed_tests(self.run_too(other, ONE_MORE="1")), {"Config.Loads"})
