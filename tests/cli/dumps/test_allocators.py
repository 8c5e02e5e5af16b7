"""Profiles fresh from tcmalloc and jemalloc, against the tools that come with them."""

import re
import shutil
import unittest
from pathlib import Path

from paths import LEAKGATE
from scratch_folder import FolderTest

HEAP_USER = Path(__file__).with_name("heap_user.cpp")

MEASURES = ("--inuse_space", "--inuse_objects", "--alloc_space", "--alloc_objects")
PPROF_ROW = re.compile(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% (main|shop::\w+)", re.MULTILINE)


class Allocators(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.call("g++", "-g", "-O0", HEAP_USER, "-o", "shop")

    def tcmalloc(self, entries: int) -> Path:
        prefix = self.folder / f"tc{entries}"
        self.call("./shop", str(entries), LD_PRELOAD="libtcmalloc.so.4", HEAPPROFILE=str(prefix))
        return max(self.folder.glob(f"{prefix.name}.*.heap"))

    def jemalloc(self, sample_bits: int) -> Path:
        settings = ("prof:true,prof_final:true,prof_accum:true,"
                    f"lg_prof_sample:{sample_bits},prof_prefix:je")
        self.call("./shop", "3000", LD_PRELOAD="libjemalloc.so.2", MALLOC_CONF=settings)
        return max(self.folder.glob("je.*.heap"))

    def compare(self, tool: str, profile: Path, measures: tuple[str, ...], slack: int) -> None:
        for measure in measures:
            with self.subTest(measure):
                text = self.call(tool, "--text", "--show_bytes", measure, "shop", profile).stdout
                ours = self.json("top", profile, measure)
                self.assertAlmostEqual(ours["total"], int(text.split()[1]), delta=slack)
                theirs = {row[2]: (int(row[0]), int(row[1])) for row in PPROF_ROW.findall(text)}
                rows = {row["name"]: row for row in ours["rows"]
                        if row["name"].startswith(("main", "shop::"))}
                self.assertIn("shop::LoadImage", rows)
                self.assertEqual(set(rows), set(theirs))
                for name, (flat, cum) in theirs.items():
                    self.assertAlmostEqual(rows[name]["cum"], cum, delta=slack, msg=name)
                    # jeprof misses operator new in a stripped jemalloc, and gives its bytes to
                    # the nearest exported symbol there.
                    if (tool, name) == ("jeprof", "shop::LoadImage"):
                        flat = cum
                    self.assertAlmostEqual(rows[name]["flat"], flat, delta=slack, msg=name)

    def test_top_agrees_with_google_pprof(self) -> None:
        tool = shutil.which("google-pprof") or "pprof"
        self.compare(tool, self.tcmalloc(3000), MEASURES, slack=0)

    def test_top_agrees_with_jeprof_on_an_exact_profile(self) -> None:
        self.compare("jeprof", self.jemalloc(0), MEASURES[:1], slack=1)

    def test_top_agrees_with_jeprof_on_a_sampled_profile(self) -> None:
        profile = self.jemalloc(17)
        # jeprof keeps each record's fraction.
        self.compare("jeprof", profile, MEASURES[::3], slack=profile.read_text().count("@"))

    def test_two_runs_differ_only_by_what_grew_with_or_without_the_program(self) -> None:
        old, new = self.tcmalloc(1000), self.tcmalloc(1500)
        for function in ("shop::AddToCache()", ""):
            groups = self.json("diff", old, new)["groups"]
            self.assertEqual(
                [(g["bytes"], g["blocks"], g["frames"][0]["function"]) for g in groups],
                [(500 * 4096, 500, function)])
            (self.folder / "shop").unlink(missing_ok=True)

    def test_fingerprints_are_the_same_in_every_run(self) -> None:
        first, second = (
            {group["fingerprint"] for group in self.json("report", self.tcmalloc(n))["groups"]}
            for n in (10, 20))
        self.assertGreater(len(first), 5)
        self.assertEqual(first, second)

    def test_names_come_out_where_libdw_cannot_be_loaded(self) -> None:
        profile = self.tcmalloc(10)
        broken = self.write("broken/libdw.so.1", "not a library").parent
        for libraries, has_line in (("", True), (str(broken), False)):
            report = self.json("report", profile, LD_LIBRARY_PATH=libraries)
            frame = report["groups"][0]["frames"][0]
            self.assertEqual(frame["function"], "shop::LoadImage()")
            self.assertEqual(frame["line"] > 0, has_line)

    def test_a_program_that_was_rebuilt_since_gets_a_warning(self) -> None:
        profile = self.tcmalloc(10)
        self.assertNotIn("warning", self.call(LEAKGATE, "top", profile).stderr)
        self.call("g++", "-falign-functions=4096", "-O2", HEAP_USER, "-o", "shop")
        self.assertIn("names may be wrong in shop", self.call(LEAKGATE, "top", profile).stderr)


if __name__ == "__main__":
    unittest.main()
