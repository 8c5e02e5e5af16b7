"""`leakgate test` on GoogleTest programs that were not built with leakgate, and on CTest runs."""

import os
import re
import shlex
import socket
from pathlib import Path
from typing import Any

from paths import LEAKGATE, SUBJECTS
from prebuilt_runs import LINKED, LINKED_AUTOMATICALLY, PREBUILT, STRIPPED, PrebuiltTest
from running import ENDINGS

PLAIN = "--gtest_filter=Plain.*"
CTEST = os.environ.get("CTEST", "ctest")


class Programs(PrebuiltTest):
    def test_the_leaking_test_fails_in_googletest_itself(self) -> None:
        for program in (STRIPPED, PREBUILT):
            result = self.check("--", program, PLAIN, status=1)
            self.assertEqual(list(self.failures()), ["Plain.Leaks"])
            self.assertEqual((result.stdout + result.stderr).count("Leaked 48 bytes"), 1)
            self.assertIn("2 tests checked, 1 leaking, 1 skipped", result.stdout)
            self.assertIn("leaks in Plain.Leaks.", result.stderr)
        self.assertEqual(self.results()["Plain.Leaks"]["leakgate_bytes"], "48")

    def test_reports_and_messages_are_those_of_a_linked_program(self) -> None:
        def outcome(program: Path) -> Any:
            self.check("--", program, "--gtest_filter=Plain.*:Failing.*:SetUp*:Later.*", status=1)
            (report,) = self.reports()
            scopes = [
                (s["scope"], s["name"].replace(program.name, ""), s["status"], s.get("left_early"),
                 s.get("lost_later"), [(f["fingerprint"], f["bytes"]) for f in s["findings"]])
                for s in report["scopes"]]
            return scopes, self.failures()["Plain.Leaks"].split("Reproduce")[0]

        self.assertEqual(outcome(PREBUILT), outcome(LINKED))
        self.assertEqual(self.leaks(), {
            "Plain.Leaks": 48, "Failing.LeaksToo": 49, "SetUpLeaks": 50, "Later.Keeps": 51})

    def test_the_reproduce_line_fails_again(self) -> None:
        output = self.check("--", PREBUILT, PLAIN, status=1).stdout
        (line,) = re.findall("Reproduce: leakgate (.*)", output)
        again = self.call(LEAKGATE, *shlex.split(line), status=1)
        self.assertIn("1 test checked, 1 leaking", again.stdout)

    def test_a_linked_programs_baseline_applies(self) -> None:
        self.call(LINKED, PLAIN, "--leakgate_output=old", status=1)
        self.call(LEAKGATE, "baseline", "old", "-o", "leaks.json")
        self.check("--baseline", "leaks.json", "--", PREBUILT, PLAIN)
        self.call(LEAKGATE, "gate", "out", "--baseline", "leaks.json")
        self.call(LEAKGATE, "gate", "out", status=1)

    def test_options_apply(self) -> None:
        self.check("--threshold", "48", "--", PREBUILT, PLAIN)
        self.check("--fail-on", "none", "--", PREBUILT, PLAIN)
        self.check("--fail-on", "all", "--", PREBUILT, "--gtest_filter=Plain.Clean",
                   "--gtest_repeat=3")
        self.assertIn("checking is off", self.check("--enabled", "0", "--", PREBUILT, PLAIN).stdout)
        self.assertIn("bad value 'x'", self.check("--depth", "x", "--", PREBUILT, status=2).stderr)

    def test_a_linked_program_is_checked_once(self) -> None:
        for program in (LINKED, LINKED_AUTOMATICALLY):
            self.assertEqual(self.check("--", program, PLAIN, status=1).stdout.count("Leaked"), 1)
            self.assertEqual([report["process"]["harness"] for report in self.reports()], ["gtest"])

    def test_a_run_without_a_test_is_an_error(self) -> None:
        for command in ((PREBUILT, "--gtest_filter=None"), (PREBUILT, "--gtest_list_tests"),
                        (ENDINGS, "50"), (Path("/bin/true"), "-")):
            self.assertIn("no test was seen", self.check("--", *command, status=2).stderr)

    def test_a_block_that_a_static_destructor_drops_fails_the_run(self) -> None:
        result = self.check("--", PREBUILT, "--gtest_filter=Statics.*", status=1)
        self.assertIn("47 bytes in 1 block in the test Statics.DropABlock", result.stdout)

    def test_tests_that_stop_halfway_do_not_pass(self) -> None:
        self.check("--", PREBUILT, "--gtest_filter=Plain.Clean:*Exits", status=1)
        self.check("--", "sh", "-c", '"$0" --gtest_filter=Plain.Clean:*Exits; true', PREBUILT,
                   status=2)
        self.check("--", PREBUILT, "--gtest_filter=*Crashes", status=137)

    def test_a_test_may_close_every_descriptor(self) -> None:
        self.check("--", PREBUILT, "--gtest_filter=Descriptors.*:Later.*", status=1)
        self.assertEqual(self.leaks(), {"Later.Keeps": 51})
        self.assertNotIn("Descriptors.AreClosedAndReused", self.failures())

    def test_a_child_may_give_any_number_to_its_own_pipe(self) -> None:
        self.check("--", PREBUILT, "--gtest_filter=Descriptors.OfAChild*")

    def test_the_programs_own_listeners_hear_of_the_failure(self) -> None:
        output = self.check("--", SUBJECTS / "prebuilt_two_runs", PLAIN, status=1).stdout
        self.assertEqual(output.count("witness: start"), 4)
        self.assertEqual(re.findall("witness: Leaks (.*)", output), ["failed", "failed"])

    def test_a_program_may_run_its_tests_twice(self) -> None:
        self.check("--", SUBJECTS / "prebuilt_two_runs", "--gtest_filter=Plain.Clean")
        self.check("--", SUBJECTS / "prebuilt_two_runs", PLAIN, status=1)
        self.assertEqual(self.leaks(), {"Plain.Leaks": 48})

    def test_another_framework_is_told_at_once_what_to_link(self) -> None:
        program = self.compile("cases", """
            #define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
            #include <doctest/doctest.h>
            TEST_CASE("runs") {}""", "-s")
        result = self.check("--", program, status=2)
        self.assertIn("leakgate::doctest", result.stderr)
        self.assertEqual(result.stdout, "")
        self.write("CTestTestfile.cmake", f'add_test(all_cases "{self.folder}/cases")')
        self.assertRegex(self.check("--", CTEST).stderr, "as a whole.*leakgate::doctest.*all_cases")

    def test_a_java_build_is_shown_the_way(self) -> None:
        self.write("gradlew", "#!/bin/sh\n").chmod(0o755)
        self.assertIn("jni.md", self.check("--", "./gradlew", "test", status=2).stderr)

    def test_a_users_own_stream_still_gets_the_events(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.check("--", PREBUILT, PLAIN, status=1,
                       GTEST_STREAM_RESULT_TO=f"127.0.0.1:{server.getsockname()[1]}")
            with server.accept()[0] as connection, connection.makefile() as events:
                self.assertIn("event=TestProgramEnd&passed=0", events.read())

    def test_a_program_that_mocks_sockets_runs_and_is_refused(self) -> None:
        self.write("mock.c", "int socket(int a, int b, int c) { return -1; }")
        self.call("cc", "-shared", "-fPIC", "mock.c", "-o", "mock.so")
        result = self.check("--", "sh", "-c", 'LD_PRELOAD=./mock.so:$LD_PRELOAD "$0" "$1"',
                            PREBUILT, PLAIN, status=2)
        self.assertIn("[  PASSED  ] 2 tests", result.stdout)
        self.assertIn("it has its own socket", result.stderr)


class CTestRuns(PrebuiltTest):
    def setUp(self) -> None:
        super().setUp()
        script = self.write("script.sh", f'#!/bin/bash\nsort /dev/null\n"{ENDINGS}" "$@"\ntrue\n')
        script.chmod(0o755)
        self.write("build/CTestTestfile.cmake", f"""
            message(STATUS "text above the list")
            add_test(unit "{PREBUILT}" {PLAIN})
            add_test(clean_unit "{PREBUILT}" --gtest_filter=Plain.Clean:Helper.*:Fork.Leaks)
            add_test([[a script]] "{script}" 30)
            add_test(clean_script "{script}")
            add_test(small sh -c [["$HELPER" $BYTES; true]])
            add_test(large sh -c [["$HELPER" $BYTES; true]])
            set_tests_properties(small PROPERTIES ENVIRONMENT BYTES=31)
            set_tests_properties(large PROPERTIES ENVIRONMENT BYTES=32)
            add_test(tools sort /dev/null)
        """)

    def test_findings_carry_the_names_of_ctest(self) -> None:
        result = self.check("--", CTEST, "--test-dir", "build", "-j3", status=1)
        self.assertEqual(
            self.leaks(), {"Plain.Leaks": 48, "a script": 30, "small": 31, "large": 32})
        self.assertIn("In the CTest test unit.", result.stderr)
        self.assertIn("In a script: 30 bytes", result.stderr)
        self.assertRegex(result.stdout, r"unit \.+\*\*\*Failed")
        (warning,) = re.findall("warning: .*", result.stderr)
        self.assertRegex(warning, "1 CTest test .*: tools$")
        self.call(LEAKGATE, "baseline", "out", "-o", "leaks.json")
        self.check("--baseline", "leaks.json", "--", CTEST, "--test-dir", "build")

    def test_clean_tests_pass(self) -> None:
        self.check("--", CTEST, "--test-dir", "build", "-R", "clean")
        self.call(LEAKGATE, "gate", "out")

    def test_a_program_that_appears_during_the_run_is_named(self) -> None:
        self.write("build/CTestTestfile.cmake", f"""
            add_test(unit "{PREBUILT}" --gtest_filter=Plain.Clean)
            add_test(builds cp "{self.folder}/script.sh" made)
            add_test(late "{self.folder}/build/made" 30)
        """)
        self.assertRegex(self.check("--", CTEST, "--test-dir", "build").stderr,
                         "had no program when the run began.*: late")

    def test_system_tools_alone_are_no_test(self) -> None:
        self.check("--", CTEST, "--test-dir", "build", "-R", "tools", status=2)
        self.check("--", CTEST, status=2)
