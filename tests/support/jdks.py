"""The JDKs of this machine, for tests of the command that start a JVM without the library."""

import os
import shutil
import subprocess
from pathlib import Path

QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


def all_jdks() -> list[Path]:
    """That of javac, then those in TEST_JDKS and in /usr/lib/jvm."""
    homes = [Path(shutil.which("javac") or "javac").resolve().parents[1]]
    homes += [Path(home) for home in os.environ.get("TEST_JDKS", "").split(":") if home]
    homes += sorted(Path("/usr/lib/jvm").glob("*"))
    return [home for home in dict.fromkeys(home.resolve() for home in homes)
            if (home / "bin/jcmd").exists()]


def run_tool(jdk: Path, tool: str, *arguments: str | Path) -> str:
    flags = [f"-J{flag}" for flag in QUICK_START]
    command: list[str | Path] = [jdk / "bin" / tool, *flags, *arguments]
    return subprocess.check_output(command, text=True, timeout=300)


def compile_java(source: Path, folder: Path) -> None:
    run_tool(all_jdks()[0], "javac", "-g", "-nowarn", "--release", "8", "-d", folder, source)


def jcmd(jdk: Path, pid: int, *command: str) -> str:
    return run_tool(jdk, "jcmd", str(pid), *command)
