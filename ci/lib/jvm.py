"""What the scripts that need the harnesses of tests/jvm share."""

import sys
from pathlib import Path

from lib import building

sys.path.append(str(building.ROOT / "tests/jvm"))
from harnesses import AUTODETECT, CLEAN_SUITE, Harnesses  # noqa: E402
from harnesses import collectors_of, installed_jdks  # noqa: E402
from verdicts import ALL, LEAKS  # noqa: E402

__all__ = ["ALL", "AUTODETECT", "CLEAN_SUITE", "LEAKS", "Harnesses", "built_tree", "collectors_of",
           "installed_jdks"]


def built_tree(tree: Path | None) -> Path:
    """`tree` if it was configured with the tests, or else an optimised one of its own."""
    if tree is None or not (tree / "tests/jvm").is_dir():
        tree = building.BUILD / "jvm"
        building.install_packages("demo", "command", "test")
        building.progress("Building leakgate and the JVM harnesses")
        building.step("cmake", "-GNinja", "-S", building.ROOT, "-B", tree)
    building.build_targets(tree, ["leakgate", "jvm_subjects", "plain_harness"])
    return tree.resolve()
