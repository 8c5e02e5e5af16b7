"""A Java program under `leakgate run`."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from harnesses import Harnesses, Run
from paths import TREE
from scenarios import DEFAULT, JDKS, VerdictTest
from verdicts import place_of

COMMAND = str(TREE / "bin/leakgate")


def run_service(harness: Harnesses, folder: str, flags: list[str], *arguments: str) -> Run:
    java = [str(harness.jdk / "bin/java"), *harness.jvm_options(), "subject.Service", *arguments]
    return harness.start([COMMAND, "run", *flags, "--", *java], {}, folder)


class WholeProgram(VerdictTest):
    def test_finds_only_the_programs_leak_on_each_jdk(self) -> None:
        for harness in JDKS:
            with self.subTest(jdk=harness.jdk.name), tempfile.TemporaryDirectory() as folder:
                run = run_service(harness, folder, ["--output", folder], "drop")
                self.assertEqual(run.status, 1, run.output)
                report = subprocess.check_output([COMMAND, "report", folder, "--format", "json"])
                self.assertEqual(json.loads(report)["totals"]["bytes"], 1000, run.output)

    def test_snapshots_have_java_frames_and_jni_references(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            run = run_service(DEFAULT, folder, ["--snapshot-bytes", "30M"])
            self.assertEqual(run.status, 0, run.output)
            old, new = sorted(Path(folder).glob("*.heap"))[-2:]
            text = subprocess.check_output([COMMAND, "diff", old, new], text=True)
            report = subprocess.check_output([COMMAND, "diff", old, new, "--format", "json"])
            whole = subprocess.check_output([COMMAND, "report", new, "--format", "json"])
            footprint = int(re.findall(r"# footprint: (\d+)", new.read_text())[0])
        buffers, handles = (
            " ".join("{function} {file}:{line}".format(**frame) for frame in group["frames"])
            for group in json.loads(report)["groups"][:2])
        self.assert_says(buffers, "ByteBuffer.allocateDirect", place_of("Direct", "Service.java"))
        self.assert_says(handles, "natives.cpp", "subject.Natives.allocate",
                         place_of("Natives.allocate", "Service.java"))
        self.assertIn("GC.heap_dump", text)
        self.assertNotIn("(no stack)", text)
        self.assertNotIn("(leakgate)", text)
        self.assertLessEqual(json.loads(whole)["totals"]["bytes"], footprint)
        groups = json.loads(report)["groups"]
        references, = (group for group in groups if group["kind"] == "jni")
        self.assertAlmostEqual(references["blocks"], groups[1]["blocks"], delta=1)
        self.assert_says(text, "JNI resources never given back", "NewGlobalRef", "makeReference",
                         place_of("KEPT.add(Natives.makeReference", "Service.java"))
