"""A scratch checkout, inputs made in it, and the command run from it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from paths import LEAKGATE

Json = Any
HOSTILE = "</script><img src=x onerror=alert(1)>\"'`|%0A&amp;]]>;\\\n::error::\x1b[2J\u202e"
SOURCE = "".join(f"int line_{number};\n" for number in range(1, 41))


def finding(size: int, blocks: int, *calls: str, kind: str = "lost", **more: Json) -> Json:
    """Each call is `function@file:line`, innermost first. It was built in another folder."""
    frames: list[Json] = [{"function": "malloc", "module": "/lib/libleakgate.so"}]
    for call in calls:
        function, _, place = call.rpartition("@")
        file, _, line = place.rpartition(":")
        frames.append({"function": function, "file": f"/builds/app/{file}", "line": int(line),
                       "module": "/builds/app/app_test", "offset": 16 * int(line)})
    # The reader works the fingerprint out again from the frames.
    return {"kind": kind, "bytes": size, "blocks": blocks, "frames": frames,
            "fingerprint": "0" * 12, **more}


def scope(name: str, *findings: Json, **more: Json) -> Json:
    return {"scope": "test", "name": name, "status": "checked", "fail_on": ["lost", "jni", "fd"],
            "findings": findings, **more}


def body(test: str) -> str:
    return test.replace(".", "_") + "_Test::TestBody()@tests/app_test.cpp:5"


def encrypt(test: str, blocks: int = 1) -> Json:
    return finding(1024 * blocks, blocks, "Encrypt(char const*)@src/cipher.cpp:14", body(test))


def parse(test: str) -> Json:
    return finding(32, 1, "Parser::Read(int)@src/parser.cpp:30", body(test))


class Workspace(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()
        for name in ("src/cipher.cpp", "src/parser.cpp", "tests/app_test.cpp"):
            self.write(name, SOURCE)
        self.environment = {"PATH": os.environ["PATH"], "CI_PROJECT_DIR": str(self.root)}

    def write(self, name: str, text: str) -> str:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        return name

    def report(self, name: str, *scopes: Json, **more: Json) -> str:
        process = {"harness": "gtest", "program": "/builds/app/app_test", "enabled": True,
                   "arguments": [], "working_directory": "/builds/app", "host": "runner", "pid": 7,
                   "started": "2026-01-01T00:00:00Z", "filter": "*", "repeat": 1}
        return self.write(name, json.dumps({
            "format": "leakgate-report", "version": 1, "leakgate": "0.1.0", "process": process,
            "scopes": scopes, "state": "finished", **more}))

    def run_with_an_old_and_a_new_leak(self) -> list[str]:
        """Returns the arguments that show it. A third, accepted leak has been fixed."""
        fixed = finding(8, 1, "Retired()@src/cipher.cpp:2", body("Cipher.Empty"))
        old = [scope("Cipher.Short", encrypt("Cipher.Short")),
               scope("Cipher.Long", encrypt("Cipher.Long", 6))]
        self.report("old/1.json", *old, scope("Cipher.Empty", fixed))
        self.leakgate("baseline", "old", "-o", "leaks.json")
        self.report("new/1.json", *old, scope("Cipher.Empty"))
        self.report("new/2.json", scope("Parser.Reads", parse("Parser.Reads")),
                    scope("Parser.Slow", status="skipped", reason="needs a network"))
        return ["new", "--baseline", "leaks.json"]

    def named_dump(self, name: str, *blocks: tuple[int, list[str]], base: int = 0x1000) -> str:
        """An AIX report, which names its frames itself. Each block is a size and a stack."""
        addresses: dict[str, int] = {}
        text = ""
        for number, (size, stack) in enumerate(blocks):
            text += (f"Allocation #{number}: 0x{0x2000 + number:08X}\n"
                     f"    Allocation size: 0x{size:X}\n    Allocation traceback:\n")
            for function in ["malloc", *stack]:
                address = addresses.setdefault(function, base + 16 * len(addresses))
                text += f"    0x{address:08X}  {function}\n"
            text += "\n"
        return self.write(name, text)

    def mapped_dump(self, name: str, base: int, *records: tuple[int, int, list[int]]) -> str:
        """A gperftools profile of missing libraries: live bytes, all bytes, offsets from base."""
        def counts(live: int, total: int) -> str:
            return f"{live // 100}: {live} [{total // 100}: {total}] @"

        header = counts(sum(record[0] for record in records), sum(record[1] for record in records))
        lines = [f"heap profile: {header} heapprofile"]
        lines += [counts(live, total) + "".join(f" {base + offset + 1:#x}" for offset in stack)
                  for live, total, stack in records]
        lines += ["", "MAPPED_LIBRARIES:"]
        for start, path in ((base, "/gone/app"), (base + 0x1000, "/gone/libdb.so")):
            lines.append(f"{start:x}-{start + 0x1000:x} r-xp 00000000 08:01 7 {path}")
        return self.write(name, "\n".join(lines) + "\n")

    def run_command(self, *arguments: str, **options: Any) -> "subprocess.CompletedProcess[bytes]":
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        return subprocess.run([LEAKGATE, *arguments], cwd=self.root, env=self.environment,
                              timeout=60, check=False, **options)

    def leakgate(self, *arguments: str, **options: Any) -> str:
        result = self.run_command(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.decode()

    def json_of(self, *arguments: str, form: str = "json") -> Json:
        return json.loads(self.leakgate(*arguments, "--format", form))

    def refusal(self, *arguments: str, **options: Any) -> str:
        result = self.run_command(*arguments, **options)
        self.assertEqual(result.returncode, 2, result.stderr)
        return result.stderr.decode()

    def tool(self, *command: str, text: str = "") -> str:
        return subprocess.run(command, input=text.encode(), cwd=self.root, stdout=subprocess.PIPE,
                              timeout=120, check=True).stdout.decode()
