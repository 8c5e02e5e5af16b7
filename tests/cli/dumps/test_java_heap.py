"""The command on what real JVMs write: heap dumps, class histograms and Native Memory Tracking."""

import gzip
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from jdks import QUICK_START, all_jdks, compile_java, jcmd
from paths import LEAKGATE
from scratch_folder import FolderTest

ADDED = 5000


def write_dumps(jdk: Path, classes: Path, folder: Path) -> None:
    """1.* and 2.*, with ADDED more objects of each sort in the second."""
    command: list[str | Path] = [
        jdk / "bin/java", *QUICK_START, "-Xmx256m", "-XX:SoftRefLRUPolicyMSPerMB=1000000",
        "-XX:NativeMemoryTracking=detail", "-cp", classes, "HeapShapes"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
        assert jvm.stdin and jvm.stdout
        for step, count in enumerate((1000, ADDED), 1):
            print(count, file=jvm.stdin, flush=True)
            jvm.stdout.readline()
            (folder / f"{step}.histo").write_text(jcmd(jdk, jvm.pid, "GC.class_histogram"))
            jcmd(jdk, jvm.pid, "GC.heap_dump", f"{folder}/{step}.hprof")
            (folder / f"{step}.nmt").write_text(jcmd(jdk, jvm.pid, "VM.native_memory", "detail"))


def path_of(group: Any) -> list[str]:
    return [frame["function"] for frame in group["frames"]]


class JavaHeap(FolderTest):
    dumps: list[Path]  # A folder for each JDK.
    differences: list[Any]

    @classmethod
    def setUpClass(cls) -> None:
        scratch = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, scratch)
        compile_java(Path(__file__).with_name("HeapShapes.java"), scratch)
        cls.dumps, cls.differences = [], []
        for jdk in all_jdks():
            cls.dumps.append(Path(tempfile.mkdtemp(prefix=jdk.name, dir=scratch)))
            write_dumps(jdk, scratch, cls.dumps[-1])

    def grown(self, name: str) -> list[Any]:
        """For each JDK, the largest group of that class in the difference."""
        if not self.differences:
            self.differences += [
                self.json("diff", folder / "1.hprof", folder / "2.hprof") for folder in self.dumps]
        return [next(group for group in difference["groups"] if path_of(group)[0] == name)
                for difference in self.differences]

    def rows(self, *arguments: str | Path) -> dict[str, Any]:
        return {row["name"]: row for row in self.json("top", *arguments)["rows"]}

    def test_the_leak_comes_first_with_what_it_retains_and_its_path(self) -> None:
        for group, difference in zip(self.grown("HeapShapes$Listener"), self.differences):
            self.assertIs(group, difference["groups"][0])
            self.assertEqual((group["blocks"], group["bytes"]), (ADDED, ADDED * (16 + 1040)))
            self.assertEqual(path_of(group)[1:], [
                "java.util.HashMap$Node.value", "java.util.HashMap", "static HeapShapes.LISTENERS"])
            self.assertNotIn("HeapShapes$Config", [path_of(g)[0] for g in difference["groups"]])

    def test_soft_references_hold_nothing(self) -> None:
        text = self.call(LEAKGATE, "diff", *sorted(self.dumps[0].glob("*.hprof"))).stdout
        self.assertIn("grown: +5,000 HeapShapes$Listener objects, retaining +5,280,000 bytes", text)
        self.assertRegex(text, r"Not listed: \+10,\d{3},\d{3} bytes .* no strong reference")
        self.assertNotIn("Cached", text)

    def test_a_collection_is_one_step_however_it_is_linked(self) -> None:
        for name, root in ("Queued", "QUEUE"), ("Link", "chain"), ("Twice", "FIRST"):
            for group in self.grown(f"HeapShapes${name}"):
                self.assertEqual((group["blocks"], path_of(group)[-1]),
                                 (ADDED, f"static HeapShapes.{root}"))
                self.assertLessEqual(len(group["frames"]), 4)

    def test_the_jdks_own_objects_are_traced_to_the_applications_field(self) -> None:
        for group in self.grown("java.lang.String"):
            self.assertEqual(group["blocks"], ADDED)
            self.assertIn("HeapShapes$Audit.lines", path_of(group))

    def test_a_local_variable_has_its_line(self) -> None:
        for group in self.grown("HeapShapes$Local"):
            self.assertEqual(path_of(group)[-1], "HeapShapes.main (local variable)")
            self.assertEqual(group["frames"][-1]["file"], "HeapShapes.java")

    def test_a_direct_buffer_retains_its_native_memory(self) -> None:
        for group in self.grown("java.nio.DirectByteBuffer"):
            self.assertEqual(path_of(group)[-1], "static HeapShapes.BUFFERS")
            self.assertEqual(group["bytes"], ADDED * (64 + 100))

    def test_what_two_fields_hold_is_retained_by_neither(self) -> None:
        rows = self.rows(self.dumps[0] / "2.hprof")
        self.assertEqual(rows["HeapShapes$Twice"]["cum"], 6000 * (16 + 80))
        self.assertLess(rows["static HeapShapes.FIRST"]["cum"], 6000 * 8)
        self.assertGreater(rows["static HeapShapes.LISTENERS"]["cum"], 6000 * (16 + 1040 + 16 + 32))

    def test_counts_and_sizes_agree_with_the_histogram(self) -> None:
        for folder in self.dumps:
            for measure in "--inuse_objects", "--inuse_space":
                dump = self.rows(folder / "2.hprof", measure)
                histogram = self.rows(folder / "2.histo", measure)
                names = [name for name in histogram if name.startswith("HeapShapes$")]
                self.assertEqual(len(names), 8)
                for name in *names, "java.util.LinkedList$Node", "java.nio.DirectByteBuffer":
                    self.assertEqual(dump[name]["flat"], histogram[name]["flat"], name)

    def test_histograms_have_their_total_and_can_be_compared(self) -> None:
        for folder in self.dumps:
            totals = self.json("report", folder / "2.histo")["totals"]
            self.assertEqual((folder / "2.histo").read_text().split()[-2:],
                             [str(totals["blocks"]), str(totals["bytes"])])
            self.assertIn("+5,000 HeapShapes$Listener objects, taking +80,000 bytes",
                          self.call(LEAKGATE, "diff", *sorted(folder.glob("*.histo"))).stdout)

    def test_native_memory_tracking_has_its_total_and_shows_the_buffers(self) -> None:
        for folder in self.dumps:
            report = self.json("report", folder / "2.nmt")
            stated = re.findall(r"Total: .* committed=(\d+)KB", (folder / "2.nmt").read_text())
            self.assertAlmostEqual(report["totals"]["bytes"] / 1024, int(stated[0]), delta=32)
            self.assertEqual(report["warnings"], [])
            groups = self.json("diff", folder / "1.nmt", folder / "2.nmt")["groups"]
            blocks = max(g["blocks"] for g in groups if path_of(g)[-1] in ("Other", "Internal"))
            self.assertAlmostEqual(blocks, ADDED, delta=100)

    def test_gzip_in_several_members_reads_the_same(self) -> None:
        plain = self.dumps[0] / "1.hprof"
        data = plain.read_bytes()
        members = gzip.compress(data[:99999], 1), gzip.compress(data[99999:], 1)
        (self.folder / "gz").write_bytes(b"".join(members))
        self.assertEqual(self.json("top", "gz"), self.json("top", plain))

    def test_a_cut_dump_gives_what_it_has_and_says_so(self) -> None:
        data = (self.dumps[0] / "2.hprof").read_bytes()
        (self.folder / "cut").write_bytes(data[:len(data) * 2 // 3])
        report = self.json("report", "cut")
        self.assertIn("cut short", report["warnings"][0])
        self.assertIn("HeapShapes$Listener", [path_of(group)[0] for group in report["groups"]])

    def test_unlike_inputs_are_not_compared(self) -> None:
        folder = self.dumps[0]
        result = self.call(LEAKGATE, "diff", folder / "1.histo", folder / "2.nmt", status=2)
        self.assertRegex(result.stderr, "a class histogram, with .*, Native Memory Tracking")


if __name__ == "__main__":
    unittest.main()
