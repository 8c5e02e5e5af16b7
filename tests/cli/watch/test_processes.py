"""`leakgate watch` on live processes, and `leakgate diff` on AIX's captures of them."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from paths import LEAKGATE, SAMPLES
from scratch_folder import FolderTest

GROWER = (sys.executable, "-S", str(Path(__file__).with_name("grower.py")))


class Watch(FolderTest):
    def verdicts(self, habit: str, status: int, *options: str) -> dict[str, Any]:
        result = self.call(LEAKGATE, "watch", "--format", "json", *options, "--", *GROWER, habit,
                           status=status)
        metrics: dict[str, Any] = json.loads(result.stdout)["processes"][0]["metrics"]
        return metrics

    def start(self, *command: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    # Whether growth looks steady or stepped depends on the scheduler, so unit tests check that.
    def test_leaks_of_memory_are_findings(self) -> None:
        for habit in ("steady", "steps"):
            metrics = self.verdicts(habit, 1)
            self.assertEqual([name for name in metrics if metrics[name]["grows"]],
                             ["resident", "private", "virtual"])

    def test_a_growing_process_gets_the_command_that_attaches(self) -> None:
        script = "import time\nkept = []\nfor _ in range(9000): kept.append(b'x' * 200_000); "
        grower = self.start(sys.executable, "-c", script + "time.sleep(0.01)")
        result = self.call(LEAKGATE, "watch", "--pid", str(grower.pid), "--duration", "2", status=1)
        self.assertIn(f"leakgate attach --pid {grower.pid}", result.stdout)

    def test_a_cache_that_fills_is_no_finding(self) -> None:
        self.assertEqual(self.verdicts("levels", 0)["private"]["verdict"], "levelled")

    def test_threads_and_descriptors_are_judged_and_fail_only_if_asked(self) -> None:
        metrics = self.verdicts("handles", 0, "--fail-on", "private", "--threshold", "1G")
        self.assertTrue(metrics["threads"]["grows"] and metrics["descriptors"]["grows"])

    def test_a_child_is_followed_and_plotted_with_its_name_as_text(self) -> None:
        script = f"{' '.join(GROWER)} steady; true"
        result = self.call(LEAKGATE, "watch", "--plot", "plot.svg", "--", "sh", "-c",
                           f": '<b>&'; {script}", status=1)
        self.assertRegex(result.stdout, r"(?s)^sh -c.*private .* flat.*private .*█.* grows ")
        plot = ElementTree.parse(self.folder / "plot.svg")
        self.assertEqual(len(plot.findall("{*}polyline")), 10)
        self.assertIn("sh -c : '<b>&'", "".join(plot.getroot().itertext()))

    def test_several_running_processes_are_left_running(self) -> None:
        sleepers = [self.start("sleep", "60") for _ in range(2)]
        pids = [str(sleeper.pid) for sleeper in sleepers]
        result = self.call(LEAKGATE, "watch", "--pid", ",".join(pids), "--duration", "1",
                           "--format", "csv")
        last = {row["pid"]: row for row in csv.DictReader(result.stdout.splitlines())}
        self.assertEqual(list(last), pids)
        self.assertEqual(last[pids[0]]["threads"], "1")
        self.assertEqual(int(last[pids[0]]["descriptors"]), len(os.listdir(f"/proc/{pids[0]}/fd")))
        self.assertEqual([sleeper.poll() for sleeper in sleepers], [None, None])

    def test_a_signal_ends_the_command_and_still_gives_the_report(self) -> None:
        watch = self.start(LEAKGATE, "watch", "--", "sh", "-c", "echo $$; exec sleep 60")
        assert watch.stdout is not None
        pid = int(watch.stdout.readline())
        time.sleep(1)
        watch.send_signal(signal.SIGTERM)
        self.assertIn(f"(pid {pid})", watch.stdout.read())
        self.assertEqual(watch.wait(), 0)
        self.assertFalse(os.path.exists(f"/proc/{pid}"))

    def test_a_command_that_fails_passes_its_status_on(self) -> None:
        self.call(LEAKGATE, "watch", "--", "sh", "-c", "exit 7", status=7)

    def test_what_cannot_be_judged_is_an_error(self) -> None:
        cases: list[tuple[list[str], str]] = [
            ([], "either --pid PID or -- COMMAND"),
            (["--pid", "99999999"], "no process 99999999"),
            (["--pid", "x"], "--pid takes process ids"),
            (["--interval", "5", "--", "true"], "too few samples"),
            (["--", "./absent"], "cannot run ./absent"),
            (["--fail-on", "heap", "--", "true"], "does not know 'heap'"),
            (["--plot", ".", "--", "sleep", "200"], "cannot be written"),
        ]
        for arguments, cause in cases:
            self.assertIn(cause, self.call(LEAKGATE, "watch", *arguments, status=2).stderr)


class Captures(FolderTest):
    def test_ps_captures_are_ranked_by_private_growth(self) -> None:
        old = (SAMPLES / "ps.txt").read_text()
        new = old.replace("  700   560", "  900 99999").replace("91200 88000", "95296 50000")
        new += "  600 - A 0:00 0 99000 40 xx 1 1 0.0 0.0 backup <all>\n"
        files = self.write("old", old), self.write("new", new)
        report = self.json("diff", *files)
        self.assertEqual(
            [(p["pid"], p["status"], p["private_bytes"]) for p in report["processes"]],
            [(520310, "running", 4096 * 1024), (1, "running", 200 * 1024),
             (600, "started", 99000 * 1024)])
        self.assertEqual(report["processes"][0]["resident_bytes"], -38000 * 1024)
        self.assertRegex(self.call(LEAKGATE, "diff", *files).stdout,
                         r"(?s)java -jar shop\.jar.*/etc/init.*backup <all>")

    def test_growth_of_shared_segments_does_not_count(self) -> None:
        old = (SAMPLES / "svmon.txt").read_text()
        self.assertIn(" 70\n", old)
        new = old.replace(" 70\n", "170\n").replace(" 10\n", " 12\n")
        report = self.json("diff", self.write("old", old), self.write("new", new))
        self.assertEqual(report["totals"]["bytes"], 2 * 65536)


if __name__ == "__main__":
    unittest.main()
