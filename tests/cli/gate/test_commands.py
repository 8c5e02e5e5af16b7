"""`leakgate gate` and `leakgate baseline` on stored files.

The files in format_1 are as release 0.1 wrote them. Every later release must read them, so they
are never edited.
"""

import gzip
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from consumer import Result, run
from paths import LEAKGATE
from reports import accepted, leakgate, read_report

REPORT = Path(__file__).parent / "format_1/report.json"
BASELINE = Path(__file__).parent / "format_1/baseline.json"


class StoredFilesTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def edited(self, old: str, new: str, source: Path = REPORT, name: str = "edited.json") -> Path:
        self.assertIn(old, source.read_text())
        (self.folder / name).write_text(source.read_text().replace(old, new))
        return self.folder / name

    def check(self, result: Result, status: int, text: str) -> None:
        self.assertEqual(result.returncode, status, result.stdout)
        self.assertIn(text, result.stdout)


class Gate(StoredFilesTest):
    def test_format_1_keeps_its_verdicts(self) -> None:
        read_report(REPORT)
        self.check(leakgate("gate", REPORT), 1, "Causes: 3 new.")
        self.check(leakgate("gate", REPORT, "--baseline", BASELINE), 0, "Causes: 3 accepted.")

    def test_a_report_given_twice_is_not_a_sum(self) -> None:
        self.check(leakgate("gate", REPORT, REPORT.parent, "--baseline", BASELINE), 0, "2 reports")

    def test_nothing_in_a_folder_is_passed_over(self) -> None:
        packed = self.folder / "report.json.gz"
        packed.write_bytes(gzip.compress(REPORT.read_bytes()))
        self.check(leakgate("gate", self.folder), 1, "Causes: 3 new.")
        packed.write_bytes(packed.read_bytes()[:-4])
        self.check(leakgate("gate", self.folder), 2, "gzip data is cut short")
        packed.rename(self.folder / "report.json.xz")
        self.check(leakgate("gate", self.folder), 2, "unpack it first")
        os.mkfifo(self.folder / "pipe.json")
        self.check(leakgate("gate", self.folder), 2, "pipe.json: is not a regular file")

    def test_a_baseline_that_does_not_fit_in_memory(self) -> None:
        entry = '{"kind": "lost", "frames": ["f"], "caps": {"A.B": {"bytes": 1, "blocks": 1}}},'
        huge = self.edited('"accepted": [', '"accepted": [' + entry * 300_000, BASELINE)
        for kibibytes in ("100000", "200000"):
            result = run("sh", "-c", 'ulimit -v "$0" && exec "$@"', kibibytes,
                         LEAKGATE, "gate", REPORT, "--baseline", huge)
            self.check(result, 2, "out of memory")

    def test_a_file_past_its_limit_is_refused_in_little_memory(self) -> None:
        packed = self.folder / "blanks.json.gz"
        packed.write_bytes(gzip.compress(b"{") + gzip.compress(b" " * (1 << 24)) * 65)
        sparse = self.folder / "sparse.json"
        sparse.touch()
        os.truncate(sparse, 2 << 30)
        cases: list[tuple[list[str | Path], str]] = [
            (["gate", packed], "blanks.json.gz: is larger than the limit of 1 GiB"),
            (["gate", sparse], "sparse.json: is larger than the limit of 1 GiB"),
            (["gate", REPORT, "--baseline", sparse], "is larger than the limit of 128 MiB"),
            (["gate", REPORT, "--baseline", "/dev/zero"], "/dev/zero: is ")]
        for arguments, message in cases:
            self.check(run("sh", "-c", 'ulimit -v 200000 && ulimit -t 60 && exec "$@"', "sh",
                           LEAKGATE, *arguments), 2, message)

    def test_no_view_overwrites_what_it_reads(self) -> None:
        report, baseline = (Path(shutil.copy(file, self.folder)) for file in (REPORT, BASELINE))
        for inputs, output in ((report, baseline), (self.folder, report)):
            result = leakgate("report", inputs, "--baseline", baseline, "-o", output)
            self.check(result, 2, "is also an input")
        self.assertEqual(baseline.read_text(), BASELINE.read_text())
        self.assertEqual(report.read_text(), REPORT.read_text())

    def test_one_block_more_fails(self) -> None:
        result = leakgate("gate", self.edited('"blocks":7', '"blocks":8'), "--baseline", BASELINE)
        self.check(result, 1, "the baseline accepts 7,168 bytes in 7 blocks")
        self.assertNotIn("Java_Codec_open", result.stdout)

    def test_an_expired_entry_fails(self) -> None:
        expired = self.edited("2999-12-31", "2001-01-01", BASELINE)
        self.check(leakgate("gate", REPORT, "--baseline", expired), 1, "Expired after 2001-01-01")
        self.check(leakgate("gate", REPORT, "--baseline", expired), 1, "--expires YYYY-MM-DD")

    def test_a_misplaced_expiry_date_is_refused(self) -> None:
        for place in ('"version": 1', '"blocks": 7'):
            baseline = self.edited(place, f'{place}, "expires": "2001-01-01"', BASELINE)
            self.check(leakgate("gate", REPORT, "--baseline", baseline), 2, '"expires" in')

    def test_evidence_that_cannot_be_trusted(self) -> None:
        for old, new, message in (
            ('"finished"', '"running","running":"Cipher.Hangs"', "while running Cipher.Hangs"),
            ('"enabled":true', '"enabled":false', "turned off"),
            ('"skipped"', '"inconclusive"', "Codec.NeedsHardware was inconclusive"),
            ('"version":1', '"version":2', "upgrade leakgate"),
            ('"repeat":1', '"repeat":1,"shard":{"index":1,"total":3}', "shards 1, 3 of 3"),
            ('],"state":"finished"}', "", "cut short"),
            ('"bytes":7168', '"bytes":"7168"', "must be a whole number"),
            ('"findings":[],', "", '"findings" in entry 1 of scopes is missing'),
            ('],"state"', '],"scopes":[],"state"', 'has "scopes" twice'),
            ('"bytes":7168', f'"bytes":{2**64 - 1}', "more than 2^63 - 1"),
            ('"repeat":1', '"repeat":1,"other":' + "[" * 100_000, "nested too deeply"),
            ("leakgate-report", "other", "not a leakgate report"),
        ):
            with self.subTest(message):
                report = self.edited(old, new)
                self.check(leakgate("gate", REPORT, report, "--baseline", BASELINE), 2, message)

    def test_an_environment_that_fails_before_any_test(self) -> None:
        report = json.loads(REPORT.read_text())
        startup, _, _, skipped, _ = report["scopes"]
        report["scopes"] = [skipped, {**startup, "scope": "environment", "left_early": True}]
        (self.folder / "failed.json").write_text(json.dumps(report))
        self.check(leakgate("gate", REPORT, self.folder), 2, "environment of cipher_test failed")

    def test_missing_inputs(self) -> None:
        self.check(leakgate("gate", REPORT, self.folder), 2, "holds no reports")
        self.check(leakgate("gate", self.folder / "absent"), 2, "No such file")
        self.check(leakgate("gate", REPORT, "--baseline", self.folder / "absent"), 2, "absent")

    def test_joined_and_reencoded_reports_on_standard_input(self) -> None:
        text = REPORT.read_text()
        for data in ((text + text).encode(), text.replace("\n", "\r\n").encode("utf-16"),
                     json.dumps(json.loads(text), indent=2).encode("utf-8-sig")):
            result = subprocess.run(
                [LEAKGATE, "gate", "-", "--baseline", BASELINE], input=data, capture_output=True)
            self.assertEqual(result.returncode, 0, result)

    def test_names_stay_text(self) -> None:
        result = leakgate("gate", self.edited("Cipher.RoundTrip", r"A\n::error::\u001b[2J"))
        self.check(result, 1, r"A\n::error::\x1b[2J")
        self.assertNotIn("\x1b", result.stdout)


class Baseline(StoredFilesTest):
    def setUp(self) -> None:
        super().setUp()
        self.baseline = Path(shutil.copy(BASELINE, self.folder / "leaks.json"))

    def test_format_1_is_upgraded_and_keeps_its_fingerprints(self) -> None:
        expected = json.loads(BASELINE.read_text())["accepted"]
        for entry in expected:
            entry["caps"] = {f"{test}@cipher_test": cap for test, cap in entry["caps"].items()}
        for flags in ((), ("--tighten",)):
            shutil.copy(BASELINE, self.baseline)
            result = leakgate("baseline", REPORT, "-o", self.baseline, *flags)
            self.check(result, 0, "0 added, 0 raised, 0 lowered, 0 removed.")
            upgraded = json.loads(self.baseline.read_text())
            self.assertEqual((upgraded["version"], upgraded["accepted"]), (3, expected))
            result = leakgate("gate", REPORT, "--baseline", self.baseline, "--strict")
            self.check(result, 0, "3 accepted")

    def test_format_1_holds_in_every_program_and_for_every_test(self) -> None:
        for old, new in (("cipher_test", "other_test"), ("RoundTrip", "Other")):
            report = self.edited(old, new)
            self.check(leakgate("gate", report, "--baseline", BASELINE), 0, "3 accepted")
            leakgate("baseline", report, "-o", self.baseline, "--tighten")
            self.check(leakgate("gate", report, "--baseline", self.baseline), 0, "3 accepted")

    def test_tighten_lowers_and_never_raises_or_adds(self) -> None:
        other_leak = self.edited("7168", "100", self.edited("Encrypt(", "Decrypt("), "other.json")
        for report, cap in ((self.edited("7168", "9000", name="more.json"), 7168),
                            (self.edited("7168", "100", name="less.json"), 100),
                            (other_leak, None)):
            shutil.copy(BASELINE, self.baseline)
            result = leakgate("baseline", report, "-o", self.baseline, "--tighten")
            self.check(result, 0, "0 added, 0 raised")
            caps = accepted(self.baseline)
            self.assertEqual(caps.get("Encrypt", {}).get("Cipher.RoundTrip@cipher_test"), cap)
            self.assertNotIn("Decrypt", caps)

    def test_an_assertion_is_never_accepted(self) -> None:
        self.baseline.unlink()
        report = self.edited('RoundTrip","scope":"test"', 'RoundTrip","scope":"statement"')
        self.check(leakgate("baseline", report, "-o", self.baseline), 0, "(statement) still fails")
        self.assertNotIn("Encrypt", accepted(self.baseline))
        gate = leakgate("gate", report, "--baseline", self.baseline)
        self.check(gate, 1, "no baseline overrides")

    def test_a_refusal_leaves_the_old_file(self) -> None:
        crashed = self.edited('"finished"', '"running"')
        self.check(leakgate("baseline", crashed, "-o", self.baseline), 2, "crashed")
        self.check(leakgate("baseline", REPORT, "-o", self.baseline, "--expires", "May"), 2, "YYYY")
        self.assertEqual(self.baseline.read_text(), BASELINE.read_text())

    def test_another_kind_of_file_is_not_overwritten(self) -> None:
        report = Path(shutil.copy(REPORT, self.folder))
        self.check(leakgate("baseline", report, "-o", report), 2, "not a leakgate baseline")
        self.assertEqual(report.read_text(), REPORT.read_text())
