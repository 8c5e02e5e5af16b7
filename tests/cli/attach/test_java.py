"""`leakgate attach` on a JVM."""

import platform
import unittest
from pathlib import Path

from attaching import WITHOUT_PTRACE, Outcome, Service, attached, blocks_from
from jdks import all_jdks
from paths import SUBJECTS, TREE


def start(jdk: Path, *options: str) -> Service:
    return Service([str(jdk / "bin/java"), "-Xmx128m", "-XX:TieredStopAtLevel=1", *options,
                    f"-Djava.library.path={SUBJECTS}", "-cp", f"{TREE}/tests/jvm/classes",
                    "subject.CommandedService"])


class Java(unittest.TestCase):
    def work(self, service: Service) -> None:
        for command, count in (("lose", 2000), ("hold", 500), ("serve", 300), ("holdJdkMemory", 3)):
            service.ask(command, count)

    def assert_found(self, outcome: Outcome) -> None:
        self.assertEqual(outcome.status, 1, outcome.errors)
        self.assertEqual(outcome.errors, "")
        blocks, references = ([group for group in outcome.lost if group["kind"] == kind]
                              for kind in ("lost", "jni"))
        self.assertEqual((len(blocks), len(references)), (1, 1), outcome.text)
        self.assertGreaterEqual(blocks_from(blocks, "CommandedService.lose"), 1900, outcome.text)
        self.assertGreaterEqual(blocks_from(references, "CommandedService.lose"), 1900)
        self.assertEqual(blocks_from(outcome.outstanding, "CommandedService.serve"), 0)
        self.assertRegex(outcome.text, r"(?s)natives.cpp:\d+.*CommandedService.java:\d+.*still held"
                                       r".*ByteBuffer.allocateDirect.*Deflater.<init>.*makePeer")

    def test_by_the_attach_mechanism_on_each_jdk(self) -> None:
        for jdk in all_jdks():
            with self.subTest(jdk=jdk.name), start(jdk) as service:
                for launcher in ((WITHOUT_PTRACE,), ()):
                    with attached(service.pid, launcher) as outcome:
                        self.work(service)
                    self.assert_found(outcome)

    @unittest.skipUnless(platform.machine() == "x86_64", "ptrace is used only on x86-64")
    def test_by_ptrace_and_with_the_heap_in_shared_memory(self) -> None:
        with start(all_jdks()[0], "-XX:+DisableAttachMechanism", "-XX:+UseZGC") as service:
            with attached(service.pid) as outcome:
                self.work(service)
            self.assert_found(outcome)
