"""What makes two leaks one cause, on real Debug and Release builds of causes/causes_test.cpp."""

import json
import random
import re
import shutil
import tempfile
from pathlib import Path

from consumer import CXX, ConsumerTest, Result, failed_tests, run, succeed
from reports import accepted, leakgate

SOURCES = Path(__file__).parent / "causes"
FLAGS = {"debug": ("-O0", "-g"), "release": ("-O2", "-DNDEBUG")}
ENABLED = "Vendored.Old:Inlined.Into*:Checked.*:Ring.*"
LEGS = (("debug", "release"), ("release", "debug"))


class Causes(ConsumerTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        prefix = cls.install()
        succeed(CXX, "-c", f"-I{prefix}/include", prefix / "share/leakgate/gtest_main.cpp",
                cwd=cls.folder)
        for build, flags in FLAGS.items():
            (cls.folder / build).mkdir()
            succeed(CXX, *flags, SOURCES / "codec.cpp", SOURCES / "causes_test.cpp",
                    "gtest_main.o", "-o", f"{build}/causes_test", f"-L{prefix}/lib",
                    f"-Wl,-rpath,{prefix}/lib", "-lleakgate", "-lgtest", "-pthread",
                    "-l:libgio-2.0.so.0", "-l:libgobject-2.0.so.0", cwd=cls.folder)

    def setUp(self) -> None:
        self.baseline = self.folder / "leaks.json"
        self.baseline.unlink(missing_ok=True)

    def run_tests(self, build: str, tests: str, *flags: str) -> Result:
        self.reports = Path(tempfile.mkdtemp(dir=self.folder))
        return run(self.folder / build / "causes_test", f"--gtest_filter={tests}", *flags,
                   "--gtest_also_run_disabled_tests", LEAKGATE_OUTPUT=str(self.reports),
                   LEAKGATE_BASELINE=str(self.baseline) if self.baseline.exists() else "")

    def update(self, build: str, tests: str, *flags: str) -> str:
        self.run_tests(build, tests)
        result = leakgate("baseline", self.reports, "-o", self.baseline, *flags)
        self.assertEqual(result.returncode, 0, result.stdout)
        return result.stdout

    def check(self, build: str, tests: str, failing: set[str], *flags: str) -> None:
        """The test run and the gate must agree."""
        result = self.run_tests(build, tests)
        self.assertEqual(failed_tests(result), failing, result.stdout)
        result = leakgate("gate", self.reports, "--baseline", self.baseline, *flags)
        self.assertEqual(result.returncode, int(bool(failing)), result.stdout)

    def test_a_library_hides_no_other_caller(self) -> None:
        new = {"Vendored.DISABLED_New", "Vendored.DISABLED_Direct", "Installed.DISABLED_New"}
        for writer in FLAGS:
            self.baseline.unlink(missing_ok=True)
            self.update(writer, "*Old")
            self.assertIn("OpenStream", accepted(self.baseline))
            for build in FLAGS:
                with self.subTest(writer=writer, build=build):
                    self.check(build, "Vendored.*:Installed.*", new)

    def test_the_suggested_rule_hides_no_other_caller(self) -> None:
        for build in FLAGS:
            for suite in ("Vendored", "Installed"):
                with self.subTest(build=build, suite=suite):
                    failure = self.run_tests(build, f"{suite}.*Old").stdout
                    [rule] = re.findall("`(leak:.*?)`", failure)
                    (self.folder / "rules").write_text(rule)
                    result = self.run_tests(build, f"{suite}.*Old:{suite}.*New",
                                            f"--leakgate_suppressions={self.folder}/rules")
                    self.assertEqual(failed_tests(result), {f"{suite}.DISABLED_New"}, rule)

    def test_one_baseline_serves_both_builds(self) -> None:
        for writer, other in LEGS:
            with self.subTest(writer):
                self.baseline.unlink(missing_ok=True)
                self.update(writer, ENABLED)
                self.check(other, "Vendored.Old:Inlined.Into*:Ring.*", set(), "--strict")
                self.update(other, ENABLED)
                for build in FLAGS:
                    for flags in ("--tighten", "--renames", ""):
                        before = self.baseline.read_text()
                        self.update(build, ENABLED, *flags.split())
                        self.assertEqual(self.baseline.read_text(), before)
                    self.check(build, ENABLED, set(), "--strict")

    def test_a_new_test_may_reach_an_accepted_cause_in_either_build(self) -> None:
        self.update("debug", ENABLED)
        for build in FLAGS:
            self.check(build, "Inlined.*", set())

    def test_pruning_hands_the_caps_to_the_build_that_ran(self) -> None:
        self.update("debug", ENABLED)
        self.assertIn("were not lowered", self.update("release", ENABLED, "--tighten"))
        self.update("release", ENABLED, "--prune")
        self.check("debug", ENABLED, {"Checked.OnlyInDebug"})

    def test_a_fingerprint_is_the_same_in_any_order_shard_or_filter(self) -> None:
        def fingerprints() -> set[tuple[str, str]]:
            [report] = self.reports.iterdir()
            return {(scope["name"], finding["fingerprint"])
                    for scope in json.loads(report.read_text())["scopes"]
                    for finding in scope["findings"] if scope["scope"] == "test"}

        for build in FLAGS:
            self.run_tests(build, "*")
            everything = fingerprints()
            tests = sorted({test for test, _ in everything})
            self.assertEqual(len({each for test, each in everything if "Ring" in test}), 1)
            for seed in range(1, 9):
                chosen = random.Random(seed).sample(tests, len(tests) - seed)
                self.run_tests(build, ":".join(chosen), "--gtest_shuffle",
                               f"--gtest_random_seed={seed}")
                self.assertEqual(fingerprints(), {each for each in everything if each[0] in chosen})

    def test_a_gobject_has_its_count(self) -> None:
        self.assertIn("its count is still 2", self.run_tests("debug", "Installed.*New").stdout)

    def test_released_baselines_accept_what_they_did_and_migrate(self) -> None:
        new = {"Vendored.DISABLED_New", "Vendored.DISABLED_Direct"}
        for old in sorted(SOURCES.glob("format_*.json")):
            for flags in ("", "--tighten"):
                with self.subTest(old.name, flags=flags):
                    shutil.copy(old, self.baseline)
                    for tests in ("Inlined.IntoAFunction", ENABLED):
                        self.check("debug", "-Installed.*", new)
                        self.update("debug", tests, *flags.split())
                    self.check("debug", "-Installed.*", new)
                    self.check("release", ENABLED, set())
                    for entry in json.loads(self.baseline.read_text())["accepted"]:
                        self.assertEqual((entry["reason"], entry["expires"], "short" in entry),
                                         ("Known", "2999-12-31", False))
