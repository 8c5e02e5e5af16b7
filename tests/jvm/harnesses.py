"""Runs scenarios in a real JVM, embedded in GoogleTest or under JUnit's console launcher."""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
JARS = [
    f"/usr/share/java/{line}"
    for line in (HERE / "jars.txt").read_text().splitlines()
    if not line.startswith("#")
]
CLEAN_SUITE = [f"work{number}" for number in range(300)]
AUTODETECT = "-Djunit.jupiter.extensions.autodetection.enabled=true"


@functools.cache
def feature_version(jdk: Path) -> int:
    said = subprocess.run([jdk / "bin/java", "-fullversion"], capture_output=True, text=True)
    return int(re.findall(r'"(?:1\.)?(\d+)', said.stderr)[0])


def libjvm_of(jdk: Path) -> Path | None:
    found = [*jdk.glob("lib/server/libjvm.so"), *jdk.glob("jre/lib/*/server/libjvm.so")]
    return found[0] if found else None


def installed_jdks() -> list[Path]:
    """Every JDK from 8 on: that of javac, then those in TEST_JDKS and in /usr/lib/jvm."""
    homes = [Path(shutil.which("javac") or "javac").resolve().parents[1]]
    homes += [Path(home) for home in os.environ.get("TEST_JDKS", "").split(":") if home]
    homes += sorted(Path("/usr/lib/jvm").glob("*"))
    return [
        home
        for home in dict.fromkeys(home.resolve() for home in homes)
        if libjvm_of(home) and feature_version(home) >= 8
    ]


def collectors_of(jdk: Path) -> list[str]:
    third = "-XX:+UseZGC" if feature_version(jdk) >= 17 else "-XX:+UseParallelGC"
    return ["-XX:+UseG1GC", "-XX:+UseSerialGC", third]


@dataclass
class Run:
    status: int
    output: str
    failures: dict[str, str]  # By test. Empty for one that passed.

    @property
    def failed(self) -> list[str]:
        return sorted(name for name, failure in self.failures.items() if failure)


@dataclass
class Harnesses:
    tree: Path
    jdk: Path
    checked: bool = True
    time_limit: int = 300
    junit_jars: Sequence[Path] = ()  # A newer JUnit, in place of Debian's.

    @property
    def library(self) -> str:
        return str(self.tree / "lib/libleakgate.so")

    def jvm_options(self) -> list[str]:
        class_path = [f"{self.tree}/tests/jvm/classes",
                      f"{self.tree}/share/java/leakgate-junit.jar"]
        jars = JARS
        if self.junit_jars:
            jars = [*map(str, self.junit_jars), *(jar for jar in JARS if "/junit-" not in jar)]
        elif feature_version(self.jdk) == 8:
            # Debian's reporting jar registers a listener that needs JDK 11. Use its classes alone.
            jars = [f"{self.tree}/tests/jvm/reporting" if jar.endswith("platform-reporting.jar")
                    else jar for jar in JARS]
        library_path = [self.tree / "tests/subjects", *Path("/usr/lib").glob("*/jni")]
        return [
            "-Djava.class.path=" + ":".join(class_path + jars),
            "-Djava.library.path=" + ":".join(map(str, library_path)),
            *(["--enable-native-access=ALL-UNNAMED"] if feature_version(self.jdk) >= 17 else []),
            "-Xmx256m",
        ]

    def start(self, command: Sequence[str], variables: Mapping[str, str], folder: str) -> Run:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("LEAKGATE_", "GTEST_"))
        }
        done = subprocess.run(
            command,
            env={**inherited, **variables},
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=self.time_limit,
        )
        return Run(done.returncode, done.stdout, {})

    def embedded(
        self,
        scenarios: Sequence[str],
        options: Sequence[str] = (),
        flags: Sequence[str] = (),
        create_in: str = "test",
    ) -> Run:
        name = "embedding_harness" if self.checked else "plain_harness"
        program = self.tree / "tests/subjects" / name
        variables = {
            "LIBJVM": str(libjvm_of(self.jdk)),
            "JVM_OPTIONS": "\n".join([*self.jvm_options(), *options]),
            "SCENARIOS": ",".join(scenarios),
            "CREATE_IN": create_in,
        }
        with tempfile.TemporaryDirectory() as folder:
            run = self.start([str(program), "--gtest_output=xml", *flags], variables, folder)
            for report in Path(folder).glob("test_detail.xml"):
                for test in ElementTree.parse(report).iter("testcase"):
                    failures = [failure.text or "" for failure in test.iter("failure")]
                    run.failures[test.attrib["name"]] = "\n".join(failures)
        return run

    def java(
        self, arguments: Sequence[str], folder: str, variables: Mapping[str, str] | None = None
    ) -> Run:
        command = [str(self.jdk / "bin/java"), *self.jvm_options()]
        if self.checked:
            command.append(f"-agentpath:{self.library}")
            variables = {"LD_PRELOAD": self.library, **(variables or {})}
        return self.start([*command, *arguments], variables or {}, folder)

    def junit(
        self,
        scenarios: Sequence[str],
        options: Sequence[str] = (),
        variables: Mapping[str, str] | None = None,
    ) -> Run:
        return self.junit_class(
            "ScenarioCases",
            [AUTODETECT, *options] if self.checked else options,
            {"SCENARIOS": ",".join(scenarios), **(variables or {})},
        )

    def junit_class(
        self, name: str, options: Sequence[str] = (), variables: Mapping[str, str] | None = None
    ) -> Run:
        command = [*options, "org.junit.platform.console.ConsoleLauncher"]
        command += ["execute"] if self.junit_jars else []
        command += ["--disable-ansi-colors", "--reports-dir=.", "--details=summary"]
        command += [f"--select-class=subject.{each}" for each in name.split()]
        with tempfile.TemporaryDirectory() as folder:
            run = self.java(command, folder, variables)
            for report in Path(folder).glob("TEST-junit-jupiter.xml"):
                for test in ElementTree.parse(report).iter("testcase"):
                    names = test.findtext("system-out", "")
                    shown = re.findall(r"display-name: (?:.* > )?\W?(\w+)", names)[0]
                    run.failures[shown] = test.findtext("failure") or test.findtext("error") or ""
        return run
