"""Runs each command that a failure or the gate prints after `Reproduce:`."""

import re
import shutil
from pathlib import Path

from consumer import ConsumerTest, run
from paths import SUBJECTS
from reports import leakgate, read_report

PROGRAM = SUBJECTS / "entangled_test"


class Reproduce(ConsumerTest):
    def check(self, finding: str, *flags: str, **variables: str) -> str:
        """Runs until the finding shows, as it may in only some orders. Gives that run's output."""
        reports = Path(self.folder, "reports")
        for _ in range(100):
            shutil.rmtree(reports, ignore_errors=True)
            output = run(PROGRAM, f"--leakgate_output={reports}", *flags, **variables).stdout
            if finding in output:
                break
        read_report(next(reports.iterdir()))
        for text in (output, leakgate("gate", reports, "--partial").stdout):
            commands = re.findall(r"Reproduce: (.*)", text)
            self.assertTrue(commands, text)
            self.assertIn(finding, run("sh", "-c", commands[0]).stdout, commands[0])
        return output

    def test_a_stray_thread_is_named_and_its_test_is_run_too(self) -> None:
        output = self.check("Leaked 333 bytes", "--gtest_filter=Stray.*", "--gtest_shuffle")
        self.assertRegex(output, r"Leaked 333 bytes.*\n.*Stray\.LeftRunning")

    def test_a_block_lost_later_in_an_order_that_nobody_chose(self) -> None:
        self.check("Leaked 444 bytes", GTEST_FILTER="Later.*", GTEST_SHUFFLE="1")

    def test_a_block_lost_later_in_one_shard(self) -> None:
        self.check("Leaked 444 bytes", "--gtest_filter=Later.*", "--gtest_shuffle",
                   GTEST_TOTAL_SHARDS="2", GTEST_SHARD_INDEX="0")

    def test_a_later_round(self) -> None:
        self.check("Leaked 555 bytes", GTEST_FILTER="Rounds.*", GTEST_REPEAT="5")

    def test_settings_from_variables(self) -> None:
        self.check("Leaked 1 descriptor", GTEST_FILTER="Descriptor.*", LEAKGATE_FAIL_ON="fd",
                   GTEST_ALSO_RUN_DISABLED_TESTS="1")
