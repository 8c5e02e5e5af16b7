"""Leaks in a library that is unpacked under a random name, and deleted once it is loaded."""

import json
import shutil

from consumer import CXX, ConsumerTest, Result, run, succeed
from paths import SUBJECTS
from reports import accepted, leakgate, read_report

SOURCE = """
#include <stdlib.h>
static void* volatile last;
static void Reserve() { last = malloc(SIZE); last = 0; }
extern "C" void OpenDatabase() { Reserve(); }
"""


class Libraries(ConsumerTest):
    def setUp(self) -> None:
        self.library = self.folder / "libdatabase.so"
        self.reports = self.folder / "reports"
        self.baseline = self.folder / "leaks.json"
        self.baseline.unlink(missing_ok=True)

    def compile(self, *flags: str, size: int = 48) -> None:
        (self.folder / "database.cpp").write_text(SOURCE)
        succeed(CXX, "-shared", "-fPIC", f"-DSIZE={size}", *flags, "database.cpp",
                "-o", self.library, cwd=self.folder)

    def run_test(self, name: str) -> Result:
        shutil.rmtree(self.reports, ignore_errors=True)
        return run(SUBJECTS / "unpacking_test", f"--gtest_filter=Library.{name}",
                   LIBRARY=str(self.library), LEAKGATE_OUTPUT=str(self.reports),
                   LEAKGATE_BASELINE=str(self.baseline) if self.baseline.exists() else "")

    def accept(self, *flags: str) -> str:
        """Returns the only cause."""
        result = leakgate("baseline", self.reports, "-o", self.baseline, *flags)
        self.assertEqual(result.returncode, 0, result.stdout)
        [cause] = accepted(self.baseline)
        return cause

    def test_a_deleted_library_keeps_its_names_and_lines(self) -> None:
        self.compile("-g")
        self.assertRegex(self.run_test("Unpacked").stdout, r"Reserve\(\) .*database.cpp:4")

    def test_a_stripped_library_is_known_by_the_functions_that_it_exports(self) -> None:
        self.compile("-s")
        self.assertEqual(self.run_test("Unpacked").returncode, 1)
        read_report(next(self.reports.iterdir()))
        self.assertRegex(self.accept(), "^OpenDatabase < ")
        self.compile("-s", "-falign-functions=256", size=40)
        self.assertEqual(self.run_test("Unpacked").returncode, 0)

    def test_older_entries_that_know_it_by_offset_still_match(self) -> None:
        for build_id, known_by in (("sha1", "build-id"), ("none", "content"), ("sha1", "file")):
            with self.subTest(known_by):
                self.compile("-s", f"-Wl,--build-id={build_id}")
                self.run_test("InPlace")
                self.baseline.unlink(missing_ok=True)
                outer = self.accept().split(" < ")[:2]
                [frame] = [frame for scope in read_report(next(self.reports.iterdir()))["scopes"]
                           for finding in scope["findings"] for frame in finding["frames"]
                           if frame.get("module_id")]
                module = "libdatabase.so" if known_by == "file" else frame["module_id"]
                self.assertRegex(frame["module_id"], "^content" if build_id == "none" else "^build")
                old = json.loads(self.baseline.read_text())
                old["version"] = 2
                old["accepted"][0]["frames"] = [f"{module}+{frame['offset']:#x}", *outer]
                self.baseline.write_text(json.dumps(old))
                self.assertEqual(self.run_test("InPlace").returncode, 0)
                self.assertRegex(self.accept("--tighten"), "^OpenDatabase < ")
