"""The verdicts and messages for scenarios.cpp, under each framework."""

import json
import re
import subprocess
from pathlib import Path

from frameworks import BOOST_TEST, CATCH2, DOCTEST, Framework, Run, read_junit, run_tests
from paths import LEAKGATE, SUBJECTS
from scratch_folder import FolderTest

LEAKS = {"leak_in_helper": 14, "leak_in_body": 21, "leak_in_other_body": 22,
         "leak_in_fixture": 88, "leak_in_same_fixture": 88}
OTHER_FAILURES = {"statements_fail", "assertion_fails", "exception_escapes"}
ODD_NAME = "leak, with [odd] * signs"


def fingerprint(failure: str) -> str:
    return str(re.findall(r"\[([0-9a-f]{12})\]", failure)[0])


class Common:
    """Only a namespace, so that unittest does not run the base class."""

    class Adapter(FolderTest):
        framework: Framework
        own_leaks: dict[str, int]  # By the names in the framework's XML.
        in_order: tuple[str, ...] = ()

        @property
        def program(self) -> Path:
            return SUBJECTS / f"{self.framework.name}_scenarios"

        def run_all(self, *flags: str, **environment: str) -> Run:
            return run_tests(self.framework, self.program, *flags, environment=environment)

        def select(self, pattern: str) -> str:
            return self.framework.select_flag + pattern

        def failure(self, run: Run, name: str) -> str:
            [text] = [text for case, texts in run.cases.items() for text in texts
                      if case.endswith(name)]
            return text

        def test_exactly_the_leaking_tests_fail_once_in_any_order(self) -> None:
            leaks = LEAKS | self.own_leaks
            for order in (list[str](), self.framework.shuffle(2), self.framework.shuffle(3)):
                run = self.run_all(*order)
                self.assertNotEqual(run.status, 0)
                self.assertEqual(run.failed, leaks.keys() | OTHER_FAILURES, run.output)
                for name, size in leaks.items():
                    self.assertIn(f"Leaked {size} bytes in 1 block", self.failure(run, name))
                self.assertIn(f" {len(leaks) + 1} leaking, 1 skipped, 0 inconclusive.", run.output)

        def test_the_frameworks_frames_never_show(self) -> None:
            run = self.run_all()
            for name in LEAKS | self.own_leaks:
                self.assertNotRegex(
                    self.failure(run, name),
                    r"Catch::|C_A_T_C_H|CATCH2_|doctest::|ANON_FUNC|boost::|_invoker|internal::")
            alone = self.run_all(self.select("leak_in_helper"))
            self.assertRegex(self.failure(alone, "leak_in_helper"),
                             r"TakeBlock.*scenarios.cpp:\d+\n.*leak_in_helper.*scenarios.cpp:\d+")

        def test_the_frameworks_records_are_no_finding_of_any_kind(self) -> None:
            run = self.run_all(self.select("clean_*"), "--leakgate_fail_on=all")
            self.assertEqual((run.status, run.failed), (0, set()), run.cases)
            run = self.run_all(self.select("clean_un*"), "--leakgate_fail_on=all", KEEP="1")
            self.assertIn("61 bytes", self.failure(run, "clean_unless_asked"))

        def test_a_cause_holds_nothing_of_the_framework(self) -> None:
            self.run_all(f"--leakgate_output={self.folder / 'reports'}")
            self.call(LEAKGATE, "baseline", "reports", "-o", "baseline.json")
            accepted = json.loads((self.folder / "baseline.json").read_text())["accepted"]
            causes = [entry["frames"] for entry in accepted]
            self.assertIn(["TakeBlock"], causes)
            self.assertIn(["TakeBlock", "LeakyFixture::LeakyFixture"], causes)
            self.assertNotRegex(str(causes), r"\d")
            run = self.run_all()
            self.assertNotEqual(fingerprint(self.failure(run, "leak_in_body")),
                                fingerprint(self.failure(run, "leak_in_other_body")))

        def test_a_baseline_satisfies_the_tests_and_the_gate(self) -> None:
            leaking = self.select("leak*")
            self.run_all(leaking, *self.framework.shuffle(4_000_000_000),
                         LEAKGATE_OUTPUT=str(self.folder / "reports"))
            self.assertIn("TakeBlock", self.call(LEAKGATE, "gate", "reports", status=1).stdout)
            self.call(LEAKGATE, "baseline", "reports", "-o", "baseline.json")
            self.call(LEAKGATE, "gate", "reports", "--baseline", "baseline.json")
            self.call(self.program, leaking, "--leakgate_baseline=baseline.json")

        def test_each_reproduce_command_runs_its_test_alone(self) -> None:
            run = self.run_all()
            for name in LEAKS | self.own_leaks:
                [command] = re.findall(r"Reproduce: (.*)", self.failure(run, name))
                again = subprocess.run(command, shell=True, capture_output=True, text=True)
                self.assertIn("1 test checked, 1 leaking", again.stderr, command)

        def test_statements_fail_as_the_frameworks_own_assertions(self) -> None:
            test = self.select("statements_fail")
            self.assertIn("Leaked 41 bytes", self.run_all(test).cases["statements_fail"][0])
            # The JUnit output of Catch2 3.16 has only a test's first failure.
            text = subprocess.run([self.program, test], capture_output=True, text=True).stdout
            self.assertRegex(text, r"(?s)Leaked 41 bytes.*streamed 7.*the budget is 10 bytes")
            self.assertNotIn("43 bytes", text)

        def test_a_test_that_has_failed_gets_only_a_note(self) -> None:
            run = self.run_all()
            for name, size in (("assertion_fails", 51), ("exception_escapes", 52)):
                self.assertNotIn("Leaked", self.failure(run, name))
                self.assertIn(f"the test {name} left {size} bytes", run.output)

        def test_flags_work_wherever_they_stand(self) -> None:
            test = self.select("leak_in_helper")
            self.call(self.program, "--leakgate_threshold=14", test, "--leakgate_depth=9")
            run = self.run_all(test, "--leakgate_threshold=13")
            self.assertEqual(run.failed, {"leak_in_helper"})
            refused = self.call(self.program, "--leakgate_depth=x", status=2)
            self.assertIn("bad value", refused.stderr)
            self.assertIn("checking is off",
                          self.call(self.program, test, "--leakgate_enabled=0").stderr)
            help_run = subprocess.run([self.program, "--help"], capture_output=True, text=True)
            self.assertIn("--leakgate_threshold", help_run.stdout)

        def test_xml_on_standard_output_stays_well_formed(self) -> None:
            process = subprocess.run([self.program, *self.framework.junit_flags], text=True,
                                     capture_output=True)
            self.assertIn("Leaked 14 bytes", read_junit(process.stdout)["leak_in_helper"][0])

        def test_a_block_lost_later_fails_the_run_and_no_test(self) -> None:
            run = self.run_all(self.select("clean_*"), *self.in_order, KEEP="1", DROP="1")
            self.assertNotEqual(run.status, 0)
            self.assertIn("Leaked 61 bytes in 1 block in the test clean_unless_asked",
                          run.output + str(run.cases))
            self.assertFalse([name for name in run.failed if name.startswith("clean")])

        def test_a_block_that_a_static_destructor_drops_fails_the_run(self) -> None:
            run = self.run_all(self.select("clean_*"), REGISTER="1")
            self.assertNotEqual(run.status, 0)
            self.assertIn("Leaked 62 bytes in 1 block in the test clean_unless_asked", run.output)

        def test_the_gate_does_not_trust_a_run_that_crashed(self) -> None:
            run = self.run_all(self.select("clean_*"), LEAKGATE_OUTPUT=str(self.folder), CRASH="1")
            self.assertNotEqual(run.status, 0)
            gate = self.call(LEAKGATE, "gate", ".", status=2)
            self.assertIn("while running clean_unless_asked", gate.stdout)


class Catch2(Common.Adapter):
    framework = CATCH2
    own_leaks = {"leak_in_section": 71, ODD_NAME: 72, "leak_for_values": 81}
    in_order = ("--order=decl",)

    def test_the_failure_names_the_section(self) -> None:
        self.assertIn("Section: outer / guilty\n", self.failure(self.run_all(), "leak_in_section"))

    def test_abort_stops_at_the_first_leak(self) -> None:
        self.assertEqual(len(self.run_all("leak*", "--abort").failed), 1)


class Doctest(Common.Adapter):
    framework = DOCTEST
    own_leaks = {"leak_in_section/outer/guilty": 71, ODD_NAME: 72, "leak_in_suite": 82}

    def test_the_report_says_that_only_some_tests_ran(self) -> None:
        self.run_all("-tc=clean_records", "--no-colors", f"--leakgate_output={self.folder}")
        [report] = self.folder.iterdir()
        self.assertRegex(report.read_text(), r'"filter": ?"-tc=clean_records"')


class BoostTest(Common.Adapter):
    framework = BOOST_TEST
    own_leaks = {"_1": 81}

    def test_a_leak_in_a_suites_fixture_fails_the_run_and_no_test(self) -> None:
        run = self.run_all(self.select("suite"), LEAK_IN_SUITE="1")
        self.assertNotEqual(run.status, 0)
        [name] = run.failed
        self.assertIn("setup-teardown", name)
        self.assertIn("83 bytes in 1 block in the set-up or tear-down of the suite suite",
                      self.failure(run, name))
