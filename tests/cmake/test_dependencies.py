"""A machine that lacks the packages that build leakgate. Archives come from a local folder."""

import hashlib
import re
import shutil
import tarfile
from pathlib import Path

from consumer import CMAKE, ConsumerTest, Result, run, succeed
from paths import ROOT

HEADER_ONLY = ("Boost", "fmt", "nlohmann_json")
# What each archive holds, from this system's copies.
CONTENTS = {
    "boostorg/stacktrace": ["boost/stacktrace"],
    "boostorg/config": ["boost/config", "boost/config.hpp"],
    "boostorg/predef": ["boost/predef", "boost/predef.h"],
    "fmtlib/fmt": ["fmt"],
    "nlohmann/json": ["nlohmann"],
}


class Dependencies(ConsumerTest):
    mirror: Path
    source: Path

    @classmethod
    def setUpClass(cls) -> None:
        """Makes the archives, and a copy of the sources that pins those."""
        super().setUpClass()
        cls.mirror, cls.source = cls.folder / "mirror", cls.folder / "source"
        for name in ("include", "plugin"):
            shutil.copytree(ROOT / name, cls.source / name)
        shutil.copy(ROOT / "CMakeLists.txt", cls.source)
        pins = cls.source / "plugin/cmake/pinned_archives.cmake"
        pins.write_text(re.sub(r"(\S+)(/archive/\S+)\s+\w{128}", cls.pack, pins.read_text()))

    @classmethod
    def pack(cls, pin: re.Match[str]) -> str:
        path = cls.mirror / (pin[1] + pin[2])
        path.parent.mkdir(parents=True)
        with tarfile.open(path, "w:gz", compresslevel=1) as archive:
            for name in CONTENTS.get(pin[1], []):
                archive.add(f"/usr/include/{name}", f"project-1.0/include/{name}")
        return f"{pin[1]}{pin[2]} {hashlib.sha512(path.read_bytes()).hexdigest()}"

    def setUp(self) -> None:
        self.tree = self.folder / self.id().split(".")[-1]

    def configure(self, source: Path, mirror: str, absent: tuple[str, ...], *more: str) -> Result:
        return run(CMAKE, "-GNinja", "-S", source, "-B", self.tree, "-DBUILD_TESTING=OFF",
                   "-DLEAKGATE_BUILD_COMMAND=OFF", "-DLEAKGATE_WITH_JVM=OFF",
                   f"-DLEAKGATE_DOWNLOAD_FROM={mirror}",
                   *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in absent), *more)

    def test_absent_headers_are_downloaded_once_and_used(self) -> None:
        result = self.configure(self.source, self.mirror.as_uri(), HEADER_ONLY)
        self.assertEqual(result.returncode, 0, result.stdout)
        unwinder = "plugin/runtime/CMakeFiles/leakgate_runtime.dir/unwind/portable_unwinder.cpp.o"
        succeed("ninja", unwinder, cwd=self.tree)
        headers = succeed("ninja", "-t", "deps", unwinder, cwd=self.tree)
        self.assertIn("project-1.0/include/boost/stacktrace/safe_dump_to.hpp", headers)
        self.assertNotIn("/usr/include/boost", headers)
        commands = succeed("ninja", "-t", "commands", "leakgate_formats", cwd=self.tree)
        for package in ("fmt", "nlohmann_json"):
            self.assertRegex(commands, rf"downloads/{package}-\w+/project-1.0/include")

        offline = self.configure(self.source, "", HEADER_ONLY)
        self.assertEqual(offline.returncode, 0, offline.stdout)

    def test_one_message_names_all_that_is_missing(self) -> None:
        result = self.configure(self.source, (self.folder / "nowhere").as_uri(),
                                (*HEADER_ONLY, "libdw", "ZLIB"), "-DLEAKGATE_BUILD_COMMAND=ON")
        self.assertEqual(result.stdout.count("CMake Error"), 1, result.stdout)
        self.assertRegex(result.stdout, r"fmt \(file://\S+ could not be downloaded")
        self.assertIn(
            "apt install libboost-dev libfmt-dev nlohmann-json3-dev libdw-dev zlib1g-dev\n",
            result.stdout)
        self.assertIn("dnf install boost-devel fmt-devel json-devel elfutils-devel zlib-devel\n",
                      result.stdout)

    def test_an_archive_with_another_hash_is_refused(self) -> None:
        result = self.configure(ROOT, self.mirror.as_uri(), ("fmt",))
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("does not have the pinned SHA-512", result.stdout)
        self.assertEqual(list(self.tree.rglob("format.h")), [])
