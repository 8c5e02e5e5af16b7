"""Where the checkout and the build are. CTest names the build in LEAKGATE_TREE."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "tests/product/fuzz/seeds/dump"

TREE = Path(os.environ.get("LEAKGATE_TREE", ROOT / "build"))
LEAKGATE = str(TREE / "bin/leakgate")
SUBJECTS = TREE / "tests/subjects"
