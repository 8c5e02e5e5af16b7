"""ci/check-dumps, on the project's own samples."""

import shutil
import unittest

from paths import ROOT, SAMPLES, TREE
from scratch_folder import FolderTest

DUMPS = """file\tview\ttotal_bytes\ttotal_blocks\tdistinct_stacks\tlargest_group_bytes
gperftools.txt\talloc\t9000\t9\t4\t4000
jemalloc.txt\tinuse-raw\t1048672\t4\t2\t1048576
"""


class CheckDumps(FolderTest):
    def test_it_passes_right_rows_and_names_a_wrong_one(self) -> None:
        shutil.copytree(SAMPLES, self.folder, dirs_exist_ok=True)
        self.write("EXPECTED.tsv", DUMPS)
        self.write("EXPECTED-snapshots.tsv",
                   "file\tpid\tresident_bytes\tvirtual_bytes\nps.txt\t1\t573440\t716800\n")
        self.write("rules.supp", "# Two rules.\nleak:Parse\nleak:libold.so\n")
        self.write("EXPECTED-suppressions.tsv", "file\tleak_entries\nrules.supp\t2\n")
        command = ROOT / "ci/check-dumps", self.folder, "--build", TREE
        self.assertIn("4 of 4 rows", self.call(*command).stdout)

        self.write("EXPECTED.tsv", DUMPS.replace("9000", "9001"))
        self.assertIn("gperftools.txt alloc, as it is", self.call(*command, status=1).stdout)


if __name__ == "__main__":
    unittest.main()
