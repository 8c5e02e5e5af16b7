"""The two JNI examples, built against an installed leakgate."""

import shutil
import unittest
from pathlib import Path

from consumer import CMAKE, ConsumerTest, Result, build, failed_tests, run, succeed
from paths import ROOT, TREE

DEBIAN_JARS = Path("/usr/share/maven-repo")


class Examples(ConsumerTest):
    prefix: Path
    junit: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.prefix = cls.folder / "prefix"  # LD_PRELOAD cannot take a path with a space.
        succeed(CMAKE, "--install", TREE, "--prefix", cls.prefix)
        cls.junit = cls.build_example("jni_junit").parent

    @classmethod
    def build_example(cls, name: str) -> Path:
        shutil.copytree(ROOT / "examples" / name, cls.folder / name)
        return build(cls.folder / name, f"-DCMAKE_PREFIX_PATH={cls.prefix}")

    def assert_junit_verdicts(self, result: Result) -> None:
        self.assertNotEqual(result.returncode, 0, result.stdout)
        for part in (
            "Leaked 4,120 bytes in 2 blocks",
            "session.cpp:15",
            "example/SessionTest.java:20",
            "field example.AuditLog.events, under the static field example.AuditLog.INSTANCE",
            "5 tests checked, 2 leaking",
        ):
            self.assertIn(part, result.stdout)

    def test_gtest(self) -> None:
        result = run(self.build_example("jni_gtest") / "greeter_test")
        self.assertEqual(failed_tests(result), {"Greeter.RejectsEmptyName"}, result.stdout)
        self.assertRegex(
            result.stdout, r"(?s)greeter.cpp:\d.*Greeter.java:10.*RejectsEmptyName_Test")

    def test_console_launcher(self) -> None:
        self.assert_junit_verdicts(run("ctest", "--output-on-failure", cwd=self.junit / "build"))

    def test_maven(self) -> None:
        # JaCoCo passes its agent in this property. Here an option with a visible effect stands in.
        pom, log = self.junit / "pom.xml", self.folder / "gc.log"
        pom.write_text(pom.read_text().replace("<argLine><", f"<argLine>-Xlog:gc:file={log}<"))
        repository = self.folder / "repository"
        succeed("cp", "--recursive", "--symbolic-link", DEBIAN_JARS, repository)
        self.assert_junit_verdicts(run(
            "mvn", "--offline", "--batch-mode", f"-Dmaven.repo.local={repository}",
            f"-DleakgatePrefix={self.prefix}", "-DsurefireVersion=2.22.3", "test", cwd=self.junit))
        self.assertTrue(log.exists())

    @unittest.skipUnless(shutil.which("gradle"), "Gradle 7 or later is not on PATH")
    def test_gradle(self) -> None:
        script = self.junit / "build.gradle"
        script.write_text(
            script.read_text().replace("mavenCentral()", f"maven {{ url = 'file:{DEBIAN_JARS}' }}"))
        self.assert_junit_verdicts(run(
            "gradle", "--offline", "--no-daemon", f"-PleakgatePrefix={self.prefix}",
            "test", cwd=self.junit, GRADLE_USER_HOME=str(self.folder / "gradle")))
