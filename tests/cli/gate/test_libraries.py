"""Leaks in a library that is unpacked under a random name, and deleted once it is loaded."""

import re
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

    def test_a_stripped_library_is_known_by_its_build_id_or_its_content(self) -> None:
        for build_id, known_by in (("sha1", "build-id"), ("none", "content")):
            with self.subTest(known_by):
                self.baseline.unlink(missing_ok=True)
                flags = ("-s", f"-Wl,--build-id={build_id}", "-Wl,-soname,libdatabase.so")
                self.compile(*flags)
                self.assertEqual(self.run_test("Unpacked").returncode, 1)
                read_report(next(self.reports.iterdir()))
                self.assertRegex(self.accept(), rf"^{known_by}:\w+\+0x\w+ < OpenDatabase < ")
                self.assertEqual(self.run_test("Unpacked").returncode, 0)
                result = leakgate("gate", self.reports, "--baseline", self.baseline, "--strict")
                self.assertEqual(result.returncode, 0, result.stdout)
                self.compile(*flags, size=40)
                self.assertEqual(self.run_test("Unpacked").returncode, 1)

    def test_a_library_under_its_soname_is_known_by_that(self) -> None:
        self.compile("-s", "-Wl,-soname,libdatabase.so.1")
        self.run_test("InPlace")
        self.assertRegex(self.accept(), r"^libdatabase.so\+0x")

    def test_an_entry_that_knows_a_library_by_its_file_name_still_matches(self) -> None:
        self.compile("-s")
        self.run_test("InPlace")
        self.accept()
        self.baseline.write_text(re.sub(r"(build-id|content):\w+", "libdatabase.so",
                                        self.baseline.read_text()))
        self.assertEqual(self.run_test("InPlace").returncode, 0)
        self.assertRegex(self.accept("--tighten"), r"^libdatabase.so\+0x")
