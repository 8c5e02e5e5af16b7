"""The option `children`, in a linked program and under `leakgate test`."""

import re
import shlex

from paths import LEAKGATE
from prebuilt_runs import LINKED, PREBUILT, STRIPPED, PrebuiltTest
from running import ENDINGS


class Children(PrebuiltTest):
    def linked(self, tests: str, *flags: str, status: int) -> str:
        (self.folder / "tmp").mkdir(exist_ok=True)
        output = self.call(
            LINKED, f"--gtest_filter={tests}", "--gtest_output=json:results.json", *flags,
            status=status, HELPER=str(ENDINGS), TMPDIR=str(self.folder / "tmp")).stdout
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        return output

    def test_it_is_off_by_default(self) -> None:
        self.linked("Fork.*:Helper.*", status=0)
        self.assertNotIn("warning", self.check(
            "--", PREBUILT, "--gtest_filter=Fork.*:Helper.*").stderr)

    def test_a_fork_fails_its_test(self) -> None:
        output = self.linked("Fork.*:Helper.*", "--leakgate_children=fork", status=1)
        failures = self.failures()
        self.assertEqual(
            set(failures),
            {"Fork.Leaks", "Fork.LeaksAndCallsExit", "Fork.LeaksWhileErrorsAreCaptured"})
        self.assertRegex(failures["Fork.Leaks"], r"(?s)Leaked 60 bytes.*Allocate.*child process")
        self.assertEqual(output.count("was not checked"), 1)
        self.assertIn("of Fork.IsKilled was not checked: it was killed", output)
        self.assertIn("4 child processes checked", output)

    def test_the_reproduce_line_has_the_option(self) -> None:
        output = self.check("--children", "fork", "--", PREBUILT, "--gtest_filter=Fork.Leaks",
                            status=1).stdout
        for text in output, self.call(LEAKGATE, "report", "out").stdout:
            (line,) = re.findall("Reproduce: leakgate (.*)", text)
            self.assertIn("Leaked 60", self.call(LEAKGATE, *shlex.split(line), status=1).stdout)

    def test_a_named_program_fails_its_test(self) -> None:
        self.linked("Fork.*:Helper.*", "--leakgate_children=other, *_endings", status=1)
        failures = self.failures()
        self.assertEqual(set(failures), {"Helper.ThroughShell", "Helper.WithoutEnvironment"})
        self.assertRegex(failures["Helper.ThroughShell"], r"(?s)70 bytes.*LoseBlock.*run_endings")
        self.assertIn("0 child processes", self.linked(
            "Helper.*", "--leakgate_children=other", status=0))

    def test_death_tests_are_no_finding(self) -> None:
        self.linked("*DiesInDeathTests", "--leakgate_children=fork,*", status=0)
        self.check("--children", "fork,*", "--", STRIPPED, "--gtest_filter=*DiesInDeathTests")

    def test_the_parents_options_apply(self) -> None:
        self.write("leaks.supp", "leak:LoseBlock\nleak:Allocate\n")
        run = ("Fork.Leaks:Helper.*", "--leakgate_children=fork,run_endings")
        self.linked(*run, "--leakgate_suppressions=leaks.supp", status=0)
        self.linked(*run, "--leakgate_threshold=70", "--leakgate_output=out", status=1)
        self.assertEqual(list(self.failures()), ["Helper.WithoutEnvironment"])
        self.call(LEAKGATE, "baseline", "out", "-o", "leaks.json")
        self.linked(*run, "--leakgate_threshold=70", "--leakgate_baseline=leaks.json", status=0)

    def test_a_child_that_outlives_its_test_fails_the_run(self) -> None:
        output = self.linked("Outliving.*", "--leakgate_children=fork", status=1)
        self.assertIn("Leaked 65 bytes in 1 block in the test Outliving.Starts", output)
        self.assertIn("[  PASSED  ] 2 tests", output)

    def test_without_relinking(self) -> None:
        result = self.check("--children", "fork,run_endings", "--", PREBUILT,
                            "--gtest_filter=Fork.Leaks:Fork.IsClean:Helper.*", status=1)
        self.assertEqual(self.leaks(), {
            "Fork.Leaks": 60, "Helper.ThroughShell": 70, "Helper.WithoutEnvironment": 71})
        self.assertEqual(set(self.failures()), set(self.leaks()))
        self.assertNotIn("warning", result.stderr)
