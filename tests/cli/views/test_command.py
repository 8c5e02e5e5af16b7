"""What all commands share: help, inputs, outputs, exit statuses and the terminal."""

import gzip
import os
import pty
import re
import resource
import select
import subprocess

from paths import LEAKGATE
from workspace import Workspace, encrypt, scope


class CommandTest(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.leaky = self.report("run/1.json", scope("A.B", encrypt("A.B")))

    def on_terminal(self, *arguments: str) -> bytes:
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.run_command(*arguments, stdout=theirs, stderr=theirs)
        return os.read(ours, 4096)

    def test_every_command_has_help_with_examples(self) -> None:
        self.assertRegex(self.leakgate("--version"), r"^leakgate \d+\.\d+\.\d+\n$")
        commands = re.findall(r"^  ([a-z]+)  ", self.leakgate("--help"), re.MULTILINE)
        self.assertLessEqual({"report", "top", "diff"}, set(commands))
        for command in commands:
            self.assertRegex(self.leakgate(command, "--help"), f"Examples:\n.*leakgate {command} ")

    def test_bad_usage_is_named(self) -> None:
        dump = self.named_dump("dump.txt", (8, ["f"]))
        cases: list[tuple[list[str], str]] = [
            ([], "no command"),
            (["reprot"], "unknown command 'reprot'"),
            (["report"], "INPUT is required"),
            (["report", "run", "--format", "pdf"], "one of text, json"),
            (["report", "absent"], "absent"),
            (["report", "src"], "holds no reports"),
            (["report", "-", "-"], "only once"),
            (["report", "run", "--baseline", "absent.json"], "absent.json"),
            (["report", self.leaky, "-o", self.leaky], "is also an input"),
            (["top", "run", "--focus", "("], "not a regular expression"),
            (["top", dump, "--alloc_space"], "freed blocks"),
            (["top", dump, "--inuse_space", "--inuse_objects"], "choose one"),
            (["diff", "run", dump], "cannot compare"),
            (["diff", "run", "run", "run"], "not expected"),
        ]
        for arguments, cause in cases:
            with self.subTest(arguments):
                self.assertIn(cause, self.refusal(*arguments))

    def test_a_dash_is_standard_input(self) -> None:
        for name in (self.leaky, self.named_dump("dump.txt", (8, ["f"]))):
            content = (self.root / name).read_bytes()
            for piped in (content, gzip.compress(content), content.decode().encode("utf-16")):
                self.assertEqual(self.leakgate("report", "-", input=piped),
                                 self.leakgate("report", name))

    def test_a_crash_is_shown_and_a_corrupt_report_fails(self) -> None:
        self.report("run/2.json", state="running", running="A.Crashes")
        for form in ("text", "json", "markdown", "html", "junit", "sarif", "github", "gitlab"):
            self.assertIn("while running A.Crashes", self.leakgate("report", "run", "-f", form))
        self.write("run/3.json", '{"format":"leakgate-report","ver')
        self.assertIn("3.json", self.refusal("report", "run", "-o", "partial.md"))
        self.assertIn("Encrypt", (self.root / "partial.md").read_text())

    def test_a_failed_write_is_reported_and_keeps_the_old_file(self) -> None:
        self.write("out/page.html", "old")
        self.assertIn("File too large", self.refusal(
            "report", "run", "-o", "out/page.html",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))))
        self.assertEqual([path.read_text() for path in (self.root / "out").iterdir()], ["old"])
        with open("/dev/full", "wb") as full:
            self.assertIn("No space left", self.refusal("report", "run", stdout=full))

    def test_the_file_name_suggests_the_format(self) -> None:
        self.leakgate("report", "run", "-o", "new/folder/page.html")
        self.assertIn("<!DOCTYPE html>", (self.root / "new/folder/page.html").read_text())

    def test_colour_only_on_a_terminal(self) -> None:
        self.assertNotIn("\x1b", self.leakgate("report", "run"))
        self.assertIn(b"\x1b[1m", self.on_terminal("report", "run"))
        self.assertIn(b"name a file with -o", self.on_terminal("report", "run", "-f", "pprof"))
        self.environment["NO_COLOR"] = "1"
        self.assertNotRegex(self.on_terminal("report", "run"), rb"\x1b\[[\d;]*m")

    def test_long_work_shows_a_progress_line(self) -> None:
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        with subprocess.Popen([LEAKGATE, "top", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=theirs, env=self.environment) as process:
            drawn = select.select([ours], [], [], 30)[0]
            out, _ = process.communicate((self.root / self.leaky).read_bytes())
        self.assertTrue(drawn)
        self.assertIn(b"Reading", os.read(ours, 4096))
        self.assertIn(b"Encrypt", out)
