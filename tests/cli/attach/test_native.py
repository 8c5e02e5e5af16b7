"""`leakgate attach` on a process without a JVM."""

import os
import platform
import random
import subprocess
import time
import unittest
from pathlib import Path

from attaching import (AGENT, SERVER, WITHOUT_PTRACE, Service, attach_command, attached,
                       blocks_from)
from paths import LEAKGATE, TREE

NOBODY = 65534
SOURCE = (Path(__file__).parent / "server.cpp").read_text().splitlines()
LEAKING_LINE = next(number for number, line in enumerate(SOURCE, 1) if "Loses the body" in line)


def run(command: list[str], user: int | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, user=user, group=user,
                          timeout=300)


@unittest.skipUnless(platform.machine() == "x86_64", "ptrace is used only on x86-64")
class Native(unittest.TestCase):
    def assert_refused(self, command: list[str], *words: str, user: int | None = None) -> None:
        done = run(command, user)
        self.assertEqual(done.returncode, 2, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)

    def test_tells_lost_from_held_under_each_allocator(self) -> None:
        for allocator in ("", "libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so.2"):
            with self.subTest(allocator=allocator), Service(LD_PRELOAD=allocator) as service:
                service.ask("lose", 500)
                with attached(service.pid) as outcome:
                    for command in ("lose", "hold", "hold-oddly", "serve", "free-by-global"):
                        service.ask(command, 2000)
                self.assertEqual(outcome.status, 1, outcome.errors)
                self.assertEqual(outcome.errors, "")
                self.assertEqual(len(outcome.lost), 1, outcome.text)
                # jemalloc's cache for a thread keeps the addresses that it last gave out.
                least = 1880 if "jemalloc" in allocator else 1980
                self.assertTrue(least <= blocks_from(outcome.lost, "Lose") <= 2000, outcome.text)
                self.assertEqual(blocks_from(outcome.outstanding, "::Hold("), 2000)
                self.assertRegex(outcome.text, rf"(?s)Lost: .*server.cpp:{LEAKING_LINE}\n"
                                               r".*400,000 bytes in 2,000 blocks held by .*Hold")

    def test_a_new_library_lost_streams_and_a_fork(self) -> None:
        with Service() as service, attached(service.pid) as outcome:
            service.ask("plugin", 1000)
            service.ask("lose-streams", 100)
            self.assertEqual(service.ask("fork"), 0)
        self.assertEqual(len(outcome.lost), 2, outcome.text)
        self.assertGreaterEqual(blocks_from(outcome.lost, "LoseStreams"), 95)
        self.assertGreaterEqual(blocks_from(outcome.lost, "FreeAndLoseInPlugin"), 990)

    def test_frees_that_it_cannot_see_convict_nothing(self) -> None:
        with Service() as service, attached(service.pid) as outcome:
            service.ask("free-by-member", 300)
        self.assertEqual(outcome.status, 0, outcome.text)
        self.assertIn("a pointer to `free`", outcome.errors)

    def test_leaves_the_process_as_it_was(self) -> None:
        def state() -> tuple[object, ...]:
            process = Path(f"/proc/{service.pid}")
            return os.listdir(process / "fd"), os.listdir(process / "task"), service.ask("hooked")

        with Service() as service:
            service.ask("workers", 3)
            before = state()
            with attached(service.pid):
                self.assertEqual(service.ask("hooked"), 1)
                service.ask("lose", 100)
            delays = random.Random(1)
            for _ in range(10):
                with subprocess.Popen(
                        attach_command(service.pid, "--duration", "0.02"),
                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as killed:
                    time.sleep(delays.random() ** 2 / 5)
                    killed.kill()
            done = run(attach_command(service.pid, "--duration", "0.1"))
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            deadline = time.monotonic() + 60
            while state() != before and time.monotonic() < deadline:
                time.sleep(0.01)
            self.assertEqual(state(), before)
            self.assertEqual(service.ask("interruptions"), 0)

    def test_a_wait_survives_two_attaches(self) -> None:
        with Service() as service:
            service.tell("poll", 1500)
            for _ in range(2):
                done = run(attach_command(service.pid, "--duration", "0.01"))
                self.assertEqual(done.returncode, 0, done.stderr)
            self.assertGreaterEqual(service.answer(), 1500)

    def test_dormant_agent_needs_no_ptrace(self) -> None:
        with Service() as service:
            self.assert_refused([WITHOUT_PTRACE, *attach_command(service.pid)],
                                "ptrace failed", f"LD_PRELOAD={AGENT}")
        with Service(LD_PRELOAD=AGENT) as service:
            self.assertEqual(service.ask("hooked"), 0)
            with attached(service.pid, [WITHOUT_PTRACE]) as outcome:
                service.ask("lose", 1000)
                service.ask("hold-oddly")
            self.assertEqual(len(outcome.lost), 1, outcome.text + outcome.errors)
            self.assertGreaterEqual(blocks_from(outcome.lost, "Lose"), 990)

    def test_its_snapshots_can_be_compared(self) -> None:
        with Service() as service, attached(service.pid) as outcome:
            while not (first := list(outcome.folder.glob("*0001.heap"))):
                time.sleep(0.05)
            service.ask("hold", 10)
            known = len(list(outcome.folder.glob("*.heap")))
            while len(snapshots := sorted(outcome.folder.glob("*.heap"))) <= known:
                time.sleep(0.05)
            self.assertRegex(run([LEAKGATE, "diff", str(first[0]), str(snapshots[-1])]).stdout,
                             r"\+2,000 bytes, \+10 blocks held by .*Hold")

    def test_refusals(self) -> None:
        self.assert_refused(attach_command(2**22 + 1), "there is no process")
        with Service(LD_PRELOAD=str(TREE / "lib/libleakgate.so")) as service:
            self.assert_refused(attach_command(service.pid), "--snapshots")
        with Service() as service:
            self.assert_refused(attach_command(service.pid, "--duration", "0"), "above 0")
            with attached(service.pid):
                self.assert_refused(attach_command(service.pid), "another `leakgate attach`")
            with attached(service.pid, ends=True) as outcome:
                service.process.kill()
                service.process.wait()
            self.assertEqual(outcome.status, 2)
            self.assertIn("it has ended", outcome.errors)

    @unittest.skipUnless(os.geteuid() == 0, "it takes root to be two users")
    def test_only_root_and_the_owner_may_attach(self) -> None:
        if subprocess.call(["test", "-r", AGENT], user=NOBODY, group=NOBODY) != 0:
            self.skipTest("other users cannot read the build")
        with Service([SERVER], NOBODY) as service:
            command = attach_command(service.pid, "--duration", "0.01")
            self.assert_refused(command, "could debug it", user=NOBODY - 1)
            self.assertEqual(run(command).returncode, 0)
            self.assertEqual(run(command, NOBODY).returncode, 0)
