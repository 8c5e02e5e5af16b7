"""The baseline of 20,000 tests: its size, and how git merges two branches' changes to it."""

import json
from pathlib import Path

from consumer import ConsumerTest, run
from reports import leakgate

SAMPLE = Path(__file__).parent / "format_1/report.json"
TESTS = [f"Suite{number // 20}.Case{number % 20}" for number in range(20_000)]


class LargeBaseline(ConsumerTest):
    def write_report(self, clean: list[str], leaking: list[str]) -> Path:
        report = json.loads(SAMPLE.read_text())
        leak = next(scope for scope in report["scopes"] if scope["name"] == "Cipher.RoundTrip")
        report["scopes"] = [{**leak, "name": name} for name in leaking]
        report["scopes"] += [{**leak, "name": name, "findings": []} for name in clean]
        (self.folder / "report.json").write_text(json.dumps(report))
        return self.folder / "report.json"

    def write_baseline(self, name: str, clean: list[str], *flags: str | Path) -> Path:
        report = self.write_report(clean, ["Cipher.RoundTrip"])
        result = leakgate("baseline", report, "-o", self.folder / name, *flags)
        self.assertEqual(result.returncode, 0, result.stdout)
        return self.folder / name

    def test_two_branches_add_tests_to_the_same_suite(self) -> None:
        base = self.write_baseline("base", TESTS)
        self.assertLess(base.stat().st_size, 250_000)
        added = {branch: [f"Suite7.Case20{branch}{number}" for number in range(5)]
                 for branch in ("ours", "theirs")}
        ours, theirs = (self.write_baseline(branch, tests, "--baseline", base)
                        for branch, tests in added.items())
        self.assertEqual(run("git", "merge-file", ours, base, theirs).returncode, 0)

        known = [TESTS[-1], added["ours"][0], added["theirs"][0]]
        report = self.write_report([], [*known, "A.Unseen"])
        result = leakgate("gate", report, "--baseline", ours)
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertEqual(result.stdout.count("\n  In Suite"), 3, result.stdout)
        self.assertIn("fails them):\n  A.Unseen", result.stdout)

    def test_keeping_both_sides_resolves_a_conflict(self) -> None:
        base = self.write_baseline("small-base", [])
        ours = self.write_baseline("small-ours", TESTS[:9])
        theirs = self.write_baseline("small-theirs", TESTS[5:14])
        self.assertIn("<<<<<<<", run("git", "merge-file", "-p", ours, base, theirs).stdout)
        run("git", "merge-file", "--union", ours, base, theirs)
        self.write_baseline(ours.name, [])
        self.assertEqual(ours.read_text(), self.write_baseline("both", TESTS[:14]).read_text())
