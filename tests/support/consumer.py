"""Installs leakgate, and builds and runs projects that use it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from paths import ROOT, TREE

CMAKE = os.environ.get("CMAKE", "cmake")
CXX = os.environ.get("CXX", "c++")
GOOGLETEST_SOURCE = Path("/usr/src/googletest")
CIPHER_SOURCES = [ROOT / "examples/quick_start" / f for f in ("cipher.cpp", "cipher_test.cpp")]

Result = subprocess.CompletedProcess[str]


def run(*command: str | Path, cwd: str | Path = ".", **environment: str) -> Result:
    return subprocess.run(
        command, cwd=cwd, env={**os.environ, **environment}, errors="replace",
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def succeed(*command: str | Path, cwd: str | Path = ".", **environment: str) -> str:
    result = run(*command, cwd=cwd, **environment)
    if result.returncode != 0:
        raise AssertionError(f"{command} gave status {result.returncode}:\n{result.stdout}")
    return result.stdout


def failed_tests(result: Result) -> set[str]:
    return set(re.findall(r"^\[  FAILED  \] (\w+\.\w+)", result.stdout, re.MULTILINE))


def build(project: Path, *arguments: str) -> Path:
    succeed(CMAKE, "-GNinja", "-S", project, "-B", project / "build", *arguments)
    succeed(CMAKE, "--build", project / "build")
    return project / "build"


def write_project(project: Path, body: str) -> None:
    """A project with the quick start's sources, which `body` may name as ${sources}."""
    if not project.exists():
        shutil.copytree(ROOT / "examples/quick_start", project)
    (project / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(consumer CXX)
        set(sources ${{PROJECT_SOURCE_DIR}}/cipher.cpp ${{PROJECT_SOURCE_DIR}}/cipher_test.cpp)
        add_compile_options(-g)
        {body}""")


class ConsumerTest(unittest.TestCase):
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(prefix="consumer-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)

    @classmethod
    def install(cls) -> Path:
        """Installs, then moves the tree: no file may remember its prefix."""
        succeed(CMAKE, "--install", TREE, "--prefix", cls.folder / "first")
        return (cls.folder / "first").rename(cls.folder / "moved prefix")

    def assert_catches_the_leak(self, program: Path, **environment: str) -> None:
        """The verdicts of examples/quick_start."""
        result = run(program, **environment)
        self.assertEqual(result.returncode, 1, result.stdout)
        self.assertEqual(failed_tests(result), {"Cipher.RejectsEmptyKey"}, result.stdout)
        self.assertIn("14 bytes", result.stdout)
        self.assertIn("cipher.cpp:4", result.stdout)

    def assert_says_checking_is_off(self, program: Path, **environment: str) -> None:
        output = succeed(program, **environment)
        self.assertRegex(output, r"leakgate.*\boff\b")


class InstalledTest(ConsumerTest):
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.prefix = cls.install()

    def setUp(self) -> None:
        self.project = self.folder / self.id().split(".")[-1]

    def build(self, *arguments: str) -> Path:
        return build(self.project, f"-DCMAKE_PREFIX_PATH={self.prefix}", *arguments)

    def build_example(self, name: str, *arguments: str) -> Path:
        shutil.copytree(ROOT / "examples" / name, self.project)
        return self.build(*arguments)
