"""The harnesses that the agent hooks by itself: JUnit 3, JUnit 4 and TestNG."""

import dataclasses
import re
import shutil
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from harnesses import AUTODETECT, JARS, Harnesses, Run
from paths import TREE
from scenarios import DEFAULT, JDKS, VerdictTest
from verdicts import place_of

JUNIT_CORE = "org.junit.runner.JUnitCore"
TESTNG = ["org.testng.TestNG", "-listener", "subject.TestNgCases$Printer", "-testclass"]
JUNIT3_LEAKS = {"testLeaks": "31 bytes", "testLeavesInField": "32 bytes"}
JUNIT4_LEAKS = {
    "leaks": place_of("allocate(41)", "Junit4Cases.java"),
    "leavesInField": "42 bytes",
    "leaksUnderTimeout": "43 bytes",
    "row[1]": "45 bytes",
    "failsByItself": "its own failure",
}
JUNIT4_CLASSES = ["subject.Junit4Cases", "subject.Junit4Cases$Rows", "subject.Junit3Cases"]
WITHOUT_JAR = "-Djava.class.path=" + ":".join([f"{TREE}/tests/jvm/classes", *JARS])


def java(harness: Harnesses, *arguments: str, **variables: str) -> Run:
    """Reads the failures as JUnit's text runners and TestNgCases.Printer write them."""
    with tempfile.TemporaryDirectory() as folder:
        run = harness.java(arguments, folder, variables)
    parts = re.split(r"(?m)^(?:\d+\)|FAILED) ([^(:\n]+)", run.output)
    for name, text in zip(parts[1::2], parts[2::2]):
        assert name not in run.failures, f"{name} failed twice:\n{run.output}"
        run.failures[name] = text
    return run


class HookedHarnesses(VerdictTest):
    def assert_failures(self, run: Run, expected: dict[str, str], summary: str) -> None:
        self.assertEqual(run.failed, sorted(expected), run.output)
        for name, part in expected.items():
            self.assertIn(part, run.failures[name])
        self.assertIn(f"leakgate: {summary}", run.output)
        self.assertNotEqual(run.status, 0)

    def test_junit4_on_each_jdk(self) -> None:
        leaky_class = "subject.Junit4Cases$LeakySetUp"
        for harness in JDKS:
            run = java(harness, JUNIT_CORE, *JUNIT4_CLASSES, leaky_class)
            expected = {**JUNIT3_LEAKS, **JUNIT4_LEAKS, leaky_class: "46 bytes in 1 block in the"}
            self.assert_failures(run, expected, "13 tests checked, 6 leaking, 1 skipped")

    def test_junit3_with_the_jar_that_the_agent_adds(self) -> None:
        run = java(DEFAULT, WITHOUT_JAR, "junit.textui.TestRunner", "subject.Junit3Cases")
        self.assert_failures(run, JUNIT3_LEAKS, "3 tests checked, 2 leaking")

    def test_vintage_beside_jupiter(self) -> None:
        jars = [f"{TREE}/share/java/leakgate-junit.jar", "/usr/share/java/junit-vintage-engine.jar"]
        arguments = [":".join([WITHOUT_JAR, *jars]), AUTODETECT]
        arguments += ["org.junit.platform.console.ConsoleLauncher", "--reports-dir=."]
        arguments += [f"-c={name}" for name in [*JUNIT4_CLASSES, "subject.ScenarioCases"]]
        with tempfile.TemporaryDirectory() as folder:
            run = DEFAULT.java(arguments, folder, {"SCENARIOS": "dropHandle"})
            for report in Path(folder).glob("TEST-*.xml"):
                for test in ElementTree.parse(report).iter("testcase"):
                    run.failures[test.attrib["name"]] = test.findtext("failure", "")
        expected = {**JUNIT3_LEAKS, **JUNIT4_LEAKS, "scenario(String)[1]": "1,000 bytes"}
        self.assert_failures(run, expected, "12 tests checked, 6 leaking, 1 skipped")
        self.assertNotIn("not checked", run.output)

    def test_testng(self) -> None:
        run = java(DEFAULT, "-Dleakgate.fail_on=lost,growing", *TESTNG, "subject.TestNgCases")
        expected = {"leaks": place_of("allocate(51)", "TestNgCases.java"), "row": "52 bytes",
                    "leaksInTearDown": "TestNgCases.setUp", "grows": "Growth.HISTORY"}
        self.assert_failures(run, expected, "8 tests checked, 4 leaking, 1 skipped")
        passed = re.findall(r"(?m)^PASSED (\w+)", run.output)
        self.assertEqual(sorted(passed), ["grows", "grows", "passesAfterThem", "row"])
        self.assertIn("Total tests run: 9, Failures: 4, Skips: 1", run.output)

    def test_a_leak_outside_every_test_fails_the_run(self) -> None:
        run = java(DEFAULT, *TESTNG, "subject.TestNgSetUpCases")
        self.assert_failures(run, {}, "1 test checked, 0 leaking")
        self.assert_says(run.output, "the run fails", "53 bytes", "setUpClass")

    def test_clean_tests_pass(self) -> None:
        run = java(DEFAULT, JUNIT_CORE, "subject.Junit4Cases$Clean")
        self.assertEqual(run.status, 0, run.output)
        self.assertIn("1 test checked, 0 leaking", run.output)

    def test_a_misspelt_option_draws_a_warning(self) -> None:
        run = java(DEFAULT, "-Dleakgate.failOn=all", JUNIT_CORE, "subject.Junit4Cases$Clean")
        self.assertIn("leakgate.failOn is no option", run.output)

    def test_two_copies_of_the_library_are_refused(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copy(DEFAULT.library, folder)
            run = java(DEFAULT, JUNIT_CORE, "subject.Junit4Cases$Clean", LD_PRELOAD=copy)
        self.assertEqual(run.status, 1, run.output)
        self.assertIn("name different files", run.output)

    def test_a_parallel_runner_runs_its_tests_one_at_a_time(self) -> None:
        run = java(DEFAULT, "subject.Junit4Cases$Scheduled")
        self.assertRegex(run.output, r"(?s)parallel execution is turned off.*2 tests checked, 1 l")

    def test_tests_that_overlap_all_the_same_are_refused(self) -> None:
        run = java(DEFAULT, "subject.Junit4Cases$Parallel")
        for test in ("first", "second"):
            self.assertRegex(run.output, test + r"\(.*tests overlap")

    def test_without_the_jar_the_run_fails_unless_checks_are_off(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "lib").mkdir()
            shutil.copy(DEFAULT.library, Path(folder, "lib"))
            alone = dataclasses.replace(DEFAULT, tree=Path(folder))
            arguments = [WITHOUT_JAR, JUNIT_CORE, "subject.Junit4Cases$Clean"]
            run = java(alone, *arguments)
            self.assertEqual(run.status, 1, run.output)
            self.assert_says(run.output, "OK (1 test)", "no test was checked", "leakgate-junit.jar")
            self.assertEqual(java(alone, *arguments, LEAKGATE_ENABLED="0").status, 0)
