"""The test suites of JNI libraries, from Debian's source packages, on Debian's builds of them."""

import dataclasses
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from lib import building
from lib.jvm import Harnesses, installed_jdks

FOLDER = building.BUILD / "java-suites"
JARS = Path("/usr/share/java")


def build_jna_test_libraries(source: Path) -> None:
    building.step("javac", "-nowarn", "-h", "native", "-d", "unused", "-sourcepath", "src",
                  "src/com/sun/jna/Native.java", cwd=source)
    headers = installed_jdks()[0] / "include"
    # The tests keep calling a library whose Java owner a collection may free, which unloads it.
    link = ("cc", "-shared", "-fPIC", "-g", f"-I{headers}", f"-I{headers}/linux",
            "-Wl,-z,nodelete", "-o")
    building.step(*link, "libtestlib.so", "native/testlib.c", cwd=source)
    building.step(*link, "libtestlib2.so", "native/testlib2.c", "-L.", "-ltestlib", cwd=source)
    for copy in "libtestlib-path.so", "testlib-truncated":
        shutil.copy(source / "libtestlib.so", source / copy)


def add_snappy_helpers(source: Path) -> None:
    helpers = building.ROOT / "tests/product/real_suites/snappy_java"
    shutil.copytree(helpers, source / "src/test/java", dirs_exist_ok=True)


@dataclasses.dataclass(frozen=True)
class Suite:
    package: str
    tests: str
    resources: str
    jars: tuple[str, ...]
    options: tuple[str, ...] = ()
    left_out: str = "^$"  # Files that need what Debian lacks, or another system.
    prepare: Callable[[Path], None] = lambda source: None
    real_leak: str = ""  # A pattern for each failure that leakgate adds.


SUITES = {
    "lz4-java": Suite("lz4-java", "src/test", "src/test-resources",
                      ("lz4-java", "randomizedtesting-runner"), ("-ea:net.jpountz...",)),
    "snappy-java": Suite("snappy-java", "src/test/java", "src/test/resources",
                         ("snappy-java", "plexus-classworlds"), left_out="Hadoop",
                         prepare=add_snappy_helpers),
    "JNA": Suite("libjna-java", "test", "test", ("jna",),
                 ("-Djna.library.path=.", "-Djna.nativedir=.", "-Djna.builddir=.",
                  "-Djava.awt.headless=true"),
                 left_out="win32|wince|WebStart|FieldOrderInspector",
                 prepare=build_jna_test_libraries,
                 real_leak="(?s)NewWeakGlobalRef.*createNativeCallback"),
}


def find_archive(package: str) -> Path | None:
    pattern = f"{package}_*.orig.tar.*"
    if not any(FOLDER.glob(pattern)):
        subprocess.run([building.ROOT / "ci/lib/debian-source", "--tar-only", package], cwd=FOLDER)
    return next(FOLDER.glob(pattern), None)


def compile_tests(suite: Suite, source: Path, class_path: str) -> list[str]:
    """Returns the test classes."""
    suite.prepare(source)
    tests = source / suite.tests
    files = [file for file in tests.rglob("*.java") if not re.search(suite.left_out, str(file))]
    building.step("javac", "-g", "-nowarn", "-cp", class_path, "-d", source, *files)
    return sorted(".".join(file.relative_to(tests).with_suffix("").parts) for file in files
                  if file.stem.endswith("Test") and "Abstract" not in file.name)


def failures_in(output: str) -> dict[str, str]:
    parts = re.split(r"^\d+\) (.*)$", output, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2]))


def run_suite(harness: Harnesses, suite: Suite) -> str | None:
    """Runs each class in a JVM of its own. Returns what went wrong, or None."""
    archive = find_archive(suite.package)
    if archive is None:
        return f"The source of {suite.package} cannot be downloaded. Put it in {FOLDER}."
    problems: list[str] = []
    checked = leaking = 0
    with tempfile.TemporaryDirectory() as folder:
        building.step("tar", "-xf", archive, "--strip-components=1", "-C", folder)
        jars = [f"{JARS}/{name}.jar" for name in ("junit4", *suite.jars)]
        class_path = ":".join([folder, f"{folder}/{suite.resources}", *jars])
        for test_class in compile_tests(suite, Path(folder), class_path):
            command = [*suite.options, "-Xmx1g", f"-Djava.class.path={class_path}",
                       "org.junit.runner.JUnitCore", test_class]
            run = harness.java(command, folder)
            summary = re.search(r"leakgate: ([\d,]+) tests? checked, .* 0 inconclusive", run.output)
            failures = failures_in(run.output)
            if failures or not summary:  # Some tests fail by themselves on Debian's build.
                plain = dataclasses.replace(harness, checked=False).java(command, folder)
                for name in failures_in(plain.output):
                    failures.pop(name, None)
            checked += int(summary[1].replace(",", "")) if summary else 0
            real = [name for name, text in failures.items()
                    if suite.real_leak and re.search(suite.real_leak, text)]
            leaking += len(real)
            is_unexplained = run.status != 0 and not failures_in(run.output)
            if not summary or is_unexplained or len(real) < len(failures):
                problems.append(f"{test_class}:\n{run.output}")
    print(f"{checked} tests checked, and {leaking} fail for the library's known leak.")
    if suite.real_leak and not leaking:
        problems.append(f"No failure matches {suite.real_leak}.")
    return "\n".join(problems) or None
