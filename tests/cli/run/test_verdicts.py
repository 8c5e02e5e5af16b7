"""What `leakgate run` finds, however a process ends, and the options that judge it."""

import signal

from paths import LEAKGATE, SUBJECTS
from running import ENDINGS, OWN_STATUS, RunTest

WAYS_OUT = ("return", "exit", "_exit", "_Exit", "quick_exit", "small_thread_exit",
            "signal_stack_exit")


class Endings(RunTest):
    def test_a_clean_program_keeps_its_status(self) -> None:
        for ending in WAYS_OUT:
            with self.subTest(ending):
                result = self.run_("--", ENDINGS, "keep", ending, status=OWN_STATUS)
                self.assertEqual(result.stdout, "")
                self.assertEqual(result.stderr, "leakgate: 1 process checked, no findings.\n")

    def test_a_leak_is_found_and_placed(self) -> None:
        for ending in WAYS_OUT:
            with self.subTest(ending):
                result = self.run_("--", ENDINGS, "123", ending, status=1)
                self.assertEqual(result.stdout, "")
                self.assertRegex(result.stderr, r"(?s)123 bytes.*LoseBlock.*endings\.cpp:\d+")
                self.assertIn("own status was 7", result.stderr)
                self.assertEqual(self.lost(), [123])

    def test_the_last_thread_ends_the_program(self) -> None:
        self.run_("--snapshot-seconds", "100", "--", ENDINGS, "123", "pthread_exit", status=1)

    def test_exit_handlers_count(self) -> None:
        self.run_("--", ENDINGS, "lose_at_exit", status=1)
        self.assertEqual(self.lost(), [33])

    def test_busy_threads_lose_nothing(self) -> None:
        self.run_("--", ENDINGS, "churn", "churn", "123", status=1)
        self.assertEqual(self.lost(), [123])

    def test_start_up_is_listed_and_fails_nothing(self) -> None:
        self.run_("--", ENDINGS, status=OWN_STATUS, LOSE_BEFORE_MAIN="1")
        self.assertEqual(self.json("report", "out")["totals"]["bytes"], 77)

    def test_a_killed_program_leaves_a_report_that_says_so(self) -> None:
        result = self.run_("--", ENDINGS, "kill", status=128 + signal.SIGKILL)
        self.assertIn("was not checked: it was killed by signal 9", result.stderr)
        self.assertIn("was killed", self.call(LEAKGATE, "gate", "out", status=2).stdout)

    def test_signals_reach_the_program(self) -> None:
        for sent, status in ((signal.SIGTERM, OWN_STATUS), (signal.SIGUSR2, 128 + signal.SIGUSR2),
                             (signal.SIGKILL, -signal.SIGKILL)):
            process = self.start("--", ENDINGS, "await")
            assert process.stdout
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.send_signal(sent)
            process.communicate(timeout=60)  # The pipes close only when the program has gone too.
            self.assertEqual(process.returncode, status)


class Children(RunTest):
    def test_a_forked_child_reports_only_its_own_leaks(self) -> None:
        for ending in ("exit", "_exit"):
            self.run_("--", ENDINGS, "100", "fork", "20", ending, "parent", "3", status=1)
            self.assertEqual(self.lost(), [20, 103])

    def test_each_executed_program_is_checked(self) -> None:
        for call in ("execv", "execl", "execle", "execlp", "fexecve", "spawn", "vfork"):
            with self.subTest(call):
                result = self.run_("--", ENDINGS, "100", call, "20", status=1)
                self.assertEqual(self.lost(), [20, 100])
                self.assertNotIn("not checked", result.stderr)

    def test_fork_and_exec_leave_one_report(self) -> None:
        self.run_("--", ENDINGS, "fork", "execl", "20", "parent", status=1)
        self.assertEqual(self.lost(), [0, 20])

    def test_a_failed_exec_loses_no_finding(self) -> None:
        self.run_("--", ENDINGS, "100", "failed_exec", "20", status=1)
        self.assertEqual(self.lost(), [120])
        self.run_("--", ENDINGS, "failed_exec", "kill", status=128 + signal.SIGKILL)
        self.assertEqual([report["state"] for report in self.reports()], ["running"])

    def test_a_killed_child_is_named(self) -> None:
        result = self.run_("--", ENDINGS, "fork", "kill", "parent", status=OWN_STATUS)
        self.assertRegex(result.stderr, r"warning: run_endings \(process \d+\) was not checked")

    def test_a_child_that_outlives_the_program_is_named(self) -> None:
        for _ in range(10):
            result = self.run_("--", "sh", "-c", "sleep 2 >/dev/null 2>&1 &")
            self.assertIn("was not checked: it is still running", result.stderr)

    def test_the_way_to_a_baseline_past_a_killed_child(self) -> None:
        result = self.run_("--", ENDINGS, "fork", "kill", "parent", "50", status=1)
        self.call("sh", "-c", result.stderr.split("do not matter: ")[1])
        self.call(LEAKGATE, "baseline", "out", "-o", "leaks.json")

    def test_a_listener_reports_alone(self) -> None:
        for style in ("fast", "threadsafe"):
            result = self.run_(
                "--", SUBJECTS / "run_with_listener", f"--gtest_death_test_style={style}", status=1)
            self.assertEqual([report["process"]["harness"] for report in self.reports()], ["gtest"])
            self.assertIn("In Listener.Leaks: 48 bytes", result.stderr)

    def test_the_children_of_a_listener_are_checked(self) -> None:
        result = self.run_("--", SUBJECTS / "run_with_listener", "--gtest_filter=*Forks:*Dies",
                           status=1, CHILD_LEAKS="1")
        self.assertIn("96 bytes", result.stderr)
        self.assertIn("was not checked: it was killed", result.stderr)


class Options(RunTest):
    def test_thresholds(self) -> None:
        self.run_("--threshold", "1K", "--", ENDINGS, "1024", status=OWN_STATUS)
        self.run_("--threshold", "1K", "--", ENDINGS, "1025", status=1)
        self.run_("--stack-threshold", "50", "--", ENDINGS, "50", status=OWN_STATUS)
        self.run_("--", ENDINGS, "50", status=OWN_STATUS, LEAKGATE_THRESHOLD="50")
        self.run_("--threshold", "0", "--", ENDINGS, "50", status=1, LEAKGATE_THRESHOLD="50")

    def test_relative_paths_outlast_a_change_of_folder(self) -> None:
        self.write("a, b.supp", "leak:LoseBlock\n")
        command = ("--", ENDINGS, "chdir", "execv", "50")
        self.run_("--suppressions", "a, b.supp", *command, status=OWN_STATUS)
        self.run_(*command, status=OWN_STATUS, LEAKGATE_SUPPRESSIONS="a, b.supp")

    def test_a_baseline_accepts_no_more_than_it_saw(self) -> None:
        self.run_("--", ENDINGS, "50", status=1)
        self.call(LEAKGATE, "baseline", "out", "-o", "leaks.json")
        self.run_("--baseline", "leaks.json", "--", ENDINGS, "50", status=OWN_STATUS)
        self.run_("--baseline", "leaks.json", "--", ENDINGS, "51", status=1)

    def test_kinds(self) -> None:
        for kind, step, text in (("retained", "keep", "500 bytes"), ("fd", "open", "/dev/null"),
                                 ("thread", "churn", "still running")):
            result = self.run_(f"--fail-on={kind}", "--", ENDINGS, step, status=1)
            self.assertIn(text, result.stderr)
            self.assertIn(f"Reproduce: leakgate run --fail-on={kind} -- ", result.stderr)
        self.run_("--fail-on", "all", "--", ENDINGS, status=OWN_STATUS)
        self.run_("--fail-on", "growing", "--", ENDINGS, status=2)
        result = self.run_("--fail-on", "none", "--", ENDINGS, "50", status=OWN_STATUS)
        self.assertIn("50 bytes", result.stderr)

    def test_turning_it_off_is_said(self) -> None:
        result = self.run_("--", ENDINGS, "50", status=OWN_STATUS, LEAKGATE_ENABLED="0")
        self.assertIn("checking is off", result.stderr)

    def test_a_bad_option_stops_the_program_from_running(self) -> None:
        for option, value in (("--threshold", "lots"), ("--suppressions", "absent.supp"),
                              ("--baseline", "absent.json"), ("--snapshot-bytes", "few"),
                              ("--snapshot-signal", "KILL"), ("--snapshots", "/dev/null/x")):
            result = self.run_(option, value, "--", "echo", "ran", status=2)
            self.assertEqual(result.stdout, "")
            self.assertIn(value, result.stderr)

    def test_older_reports_do_not_count(self) -> None:
        self.run_("--", ENDINGS, "50", status=1)
        self.call(LEAKGATE, "run", "--output", "out", "--", ENDINGS, status=OWN_STATUS)
        self.assertEqual(self.lost(), [0, 50])

    def test_without_output_nothing_is_left(self) -> None:
        self.call(LEAKGATE, "run", ENDINGS, "50", status=1, TMPDIR=str(self.folder))
        self.assertEqual(list(self.folder.iterdir()), [])
