"""The snapshots of `leakgate run`: their triggers, their figures, and what `diff` makes of them."""

import os
import signal
import time
from pathlib import Path

from paths import LEAKGATE
from running import HEAP_SHAPES, RunTest

ALLOCATORS = ("", "libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so.2")


class Snapshots(RunTest):
    def snapshots(self, folder: str = "out", pid: str = "*") -> list[Path]:
        return sorted((self.folder / folder).glob(f"run_heap_shapes.{pid}.*.heap"))

    def test_diff_tells_a_leak_from_fragmentation(self) -> None:
        for allocator in ALLOCATORS:
            for shape, verdict in (("grow", "as with a leak"), ("fragment", "is fragmentation")):
                with self.subTest(allocator=allocator, shape=shape):
                    result = self.run_("--", HEAP_SHAPES, shape, LD_PRELOAD=allocator)
                    self.assertNotIn("cannot be preloaded", result.stderr)
                    difference = self.call(LEAKGATE, "diff", *self.snapshots())
                    self.assertIn(verdict, " ".join(difference.stdout.split()))

    def test_figures_are_exact(self) -> None:
        self.run_("--snapshots", "heap", "--", HEAP_SHAPES, "fragment")
        first, second = self.snapshots("heap")
        self.assertEqual([first.suffixes[1], second.suffixes[1]], [".0001", ".0002"])
        self.assertRegex(
            second.read_text(), r"\Aheap profile: .* @ heapprofile\n# footprint: \d+\n")
        totals = self.json("report", second, "--focus", "FillCache")["totals"]
        self.assertEqual((totals["bytes"], totals["blocks"]), (2_000_000, 2000))
        self.assertEqual(totals["allocated"], {"bytes": 32_000_000, "blocks": 32_000})

    def test_a_call_in_a_child_needs_no_flag(self) -> None:
        self.run_("--", "sh", "-c", f"'{HEAP_SHAPES}' grow")
        self.assertEqual(self.json("diff", *self.snapshots())["totals"]["bytes"], 32_000_000)

    def test_without_leakgate_the_call_does_nothing(self) -> None:
        self.call(HEAP_SHAPES, "grow", status=9)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_every_so_many_bytes(self) -> None:
        self.run_("--snapshot-bytes", "10000000", "--", HEAP_SHAPES, "grow")
        steps = [self.json("report", path)["totals"]["allocated"]["bytes"] // 10_000_000
                 for path in self.snapshots()]
        self.assertEqual(steps, [0, 1, 2, 3, 3])  # The program asks for the first and the last.

    def test_among_threads_forks_and_signal_handlers(self) -> None:
        self.run_("--snapshot-bytes", "1M", "--snapshot-seconds", "0.01", "--", HEAP_SHAPES,
                  "contend")
        pids = {report["process"]["pid"] for report in self.reports()}
        series = sorted((self.snapshots(pid=pid) for pid in pids), key=len)
        self.assertEqual([bool(files) for files in series], [True] * 5)
        self.assertEqual(list(self.folder.glob("out/*.part")), [])
        numbers = [int(path.suffixes[1][1:]) for path in series[-1]]
        self.assertEqual(numbers, list(range(1, len(numbers) + 1)))
        self.assertRegex(series[-1][-1].read_text(), r"\n0: 0 \[320000: 32000000\] @")

    def test_an_idle_program_is_not_woken_by_the_clock(self) -> None:
        self.run_("--snapshot-seconds", "0.05", "--", HEAP_SHAPES, "idle")
        self.assertGreaterEqual(len(self.snapshots()), 3)

    def test_a_signal_to_the_command_or_to_the_program(self) -> None:
        process = self.start("--snapshot-signal", "USR2", "--", HEAP_SHAPES, "await")
        assert process.stdout
        program = int(process.stdout.readline())
        for count, pid in enumerate((process.pid, program), start=1):
            os.kill(pid, signal.SIGUSR2)
            deadline = time.monotonic() + 60
            while len(self.snapshots()) < count and time.monotonic() < deadline:
                time.sleep(0.01)
        process.communicate("end", timeout=60)
        self.assertEqual((process.returncode, len(self.snapshots())), (0, 2))

    def test_a_failed_write_is_an_error(self) -> None:
        script = f"rmdir heap; exec '{HEAP_SHAPES}' grow"
        result = self.run_("--snapshots", "heap", "--", "sh", "-c", script, status=2)
        self.assertIn("a snapshot could not be written: No such file", result.stderr)
