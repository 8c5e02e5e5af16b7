"""Programs linked by hand: with pkg-config, with plain flags, and from CPack's packages."""

import shlex
import shutil
import unittest
from pathlib import Path

from consumer import CIPHER_SOURCES, CMAKE, CXX, ConsumerTest, succeed
from paths import ROOT, TREE

MAIN = ROOT / "examples/fixtures/main.cpp"


class WithoutCMake(ConsumerTest):
    prefix: Path
    objects: list[Path]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.prefix = cls.install()
        succeed(CXX, "-std=c++17", "-g", "-c", *CIPHER_SOURCES, cwd=cls.folder)
        cls.objects = sorted(cls.folder.glob("*.o"))

    def link(self, *arguments: str | Path, **environment: str) -> Path:
        program = self.folder / "cipher_test"
        succeed(CXX, "-std=c++17", "-o", program, *self.objects, *arguments, **environment)
        return program

    def assert_works_as_a_system_prefix(self, prefix: Path) -> None:
        libraries = str(prefix / "lib")
        program = self.link(
            MAIN, "-lleakgate", "-lgtest", CPATH=str(prefix / "include"), LIBRARY_PATH=libraries)
        self.assert_catches_the_leak(program, LD_LIBRARY_PATH=libraries)
        if (TREE / "bin/leakgate").exists():
            self.assertIn("report", succeed(prefix / "bin/leakgate", "--help"))

    def pack(self, generator: str, pattern: str) -> Path:
        output = self.folder / generator
        succeed(Path(CMAKE).with_name("cpack"), "-G", generator, "-B", output, cwd=TREE)
        (package,) = output.glob(pattern)
        return package

    def test_pkg_config(self) -> None:
        def query(*arguments: str) -> list[str]:
            search_path = str(self.prefix / "lib/pkgconfig")
            return shlex.split(succeed("pkg-config", *arguments, PKG_CONFIG_PATH=search_path))

        main = " ".join(query("--variable=gtest_main", "leakgate"))
        flags = query("--cflags", "--libs", "leakgate", "gtest")
        self.assert_catches_the_leak(self.link(main, *flags))

    def test_tarball(self) -> None:
        unpacked = self.folder / "tarball"
        shutil.unpack_archive(self.pack("TGZ", "*.tar.gz"), unpacked)
        (prefix,) = unpacked.iterdir()
        self.assert_works_as_a_system_prefix(prefix)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's packaging tools")
    def test_debian_package(self) -> None:
        package = self.pack("DEB", "*.deb")
        depends = succeed("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libc6", depends)
        self.assertIn("libdw1", depends)
        succeed("dpkg-deb", "--extract", package, self.folder / "root")
        self.assert_works_as_a_system_prefix(self.folder / "root/usr")

    @unittest.skipUnless(shutil.which("rpmbuild"), "needs RPM's packaging tools")
    def test_rpm(self) -> None:
        package = self.pack("RPM", "*.rpm")
        self.assertIn("libdw.so.1", succeed("rpm", "--query", "--requires", "--package", package))
        root = self.folder / "rpm_root"
        succeed("sh", "-c", 'rpm2archive - <"$0" >"$1"', package, self.folder / "rpm.tar.gz")
        shutil.unpack_archive(self.folder / "rpm.tar.gz", root)
        self.assert_works_as_a_system_prefix(root / "usr")
