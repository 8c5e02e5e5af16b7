"""Everyday programs under `leakgate run`, and those that it must refuse."""

import shutil
import sys
import unittest
from pathlib import Path

from paths import LEAKGATE, TREE
from running import ENDINGS, RunTest

EMPTY_MAIN = "int main() { return 0; }\n"

OWN_MALLOC = """
extern "C" void* __libc_malloc(unsigned long);
extern "C" void* malloc(unsigned long size) { return __libc_malloc(size); }
""" + EMPTY_MAIN

JAVA = """
public class Hello {
  public static void main(String[] arguments) throws Exception {
    System.out.println("hello " + new ProcessBuilder("true").start().waitFor());
    if (arguments.length > 0) System.exit(5);
  }
}
"""

NATIVE_METHOD = """
#include <cstdlib>
extern "C" void Java_Native_lose() { *static_cast<char*>(std::malloc(4321)) = 1; }
"""

NATIVE_CALLER = """
public class Native {
  static native void lose();
  public static void main(String[] arguments) {
    System.loadLibrary("native");
    lose();
  }
}
"""


class Everyday(RunTest):
    def test_a_shell_script(self) -> None:
        script = "echo A B | cat; (echo c); x=$(cat /dev/null); yes | head -n 1; exit 3"
        self.assertEqual(self.run_("--", "sh", "-c", script, status=3).stdout, "A B\nc\ny\n")

    def test_standard_input(self) -> None:
        self.assertEqual(self.call(LEAKGATE, "run", "cat", stdin="text").stdout, "text")

    def test_python(self) -> None:
        script = "import subprocess as s, sys; print(s.check_output(['echo', 'a'])); sys.exit(4)"
        result = self.run_("--", sys.executable, "-S", "-c", script, status=4)
        self.assertEqual(result.stdout, "b'a\\n'\n")
        self.assertIn("2 processes checked", result.stderr)

    def test_pythons_pool_hides_no_leak(self) -> None:
        script = "import ctypes; ctypes.pythonapi.Py_IncRef(ctypes.py_object(bytes(167)))"
        result = self.run_("--", sys.executable, "-S", "-c", script, status=1)
        self.assertIn("New: 200 bytes in 1 block", result.stderr)

    @unittest.skipUnless(shutil.which("javac"), "needs a JDK")
    def test_java(self) -> None:
        self.run_("--", "javac", self.write("Hello.java", JAVA))
        self.assertEqual(self.run_("--", "java", "Hello").stdout, "hello 0\n")
        self.run_("--snapshot-bytes", "8M", "--", "java", "Hello", "exit", status=5)
        snapshot = max((self.folder / "out").glob("java.*.heap"))
        self.assertGreater(self.json("report", snapshot)["totals"]["bytes"], 1 << 20)

    @unittest.skipUnless(shutil.which("javac"), "needs a JDK")
    def test_a_leak_in_a_native_method(self) -> None:
        self.compile("libnative.so", NATIVE_METHOD, "-g", "-shared", "-fPIC")
        self.call("javac", self.write("Native.java", NATIVE_CALLER))
        result = self.run_("--", "java", "-Djava.library.path=.", "Native", status=1)
        self.assertRegex(result.stderr, r"Java_Native_lose .*\n.*Native\.lose")
        self.assertEqual(sum(self.lost()), 4321)

    def test_a_tree_that_was_moved_to_an_awkward_path(self) -> None:
        for part in ("bin/leakgate", "lib/libleakgate.so"):
            (self.folder / "a b:c" / part).parent.mkdir(parents=True)
            shutil.copy(TREE / part, self.folder / "a b:c" / part)
        command = (self.folder / "a b:c/bin/leakgate", "run", "--", ENDINGS, "50")
        self.call(*command, status=1)
        (self.folder / "a b:c/lib/libleakgate.so").unlink()
        self.assertIn("libleakgate.so is missing", self.call(*command, status=2).stderr)


class Refusals(RunTest):
    def refusal(self, *command: str | Path) -> str:
        return self.run_("--", *command, status=2).stderr

    def test_static(self) -> None:
        for flag in ("-static-pie", "-static"):
            program = self.compile("alone", EMPTY_MAIN, flag)
            self.assertIn("it is linked statically", self.refusal(program))
        self.write("script", f"#!{self.folder}/alone\n").chmod(0o755)
        self.assertRegex(self.refusal("./script"), "its interpreter, .* is linked statically")
        self.assertRegex(self.refusal("sh", "-c", "exec ./alone"), "alone .* did not load leakgate")
        self.assertRegex(self.run_("--", "sh", "-c", "./alone; true").stderr,
                         "warning: alone .* did not load leakgate")

    def test_setuid_and_setgid(self) -> None:
        copy = Path(shutil.copy(ENDINGS, self.folder))
        for mode, word in ((0o4755, "is setuid"), (0o2755, "is setgid")):
            copy.chmod(mode)
            self.assertIn(word, self.refusal(copy))

    def test_another_processor(self) -> None:
        copy = Path(shutil.copy(ENDINGS, self.folder))
        with copy.open("r+b") as file:
            file.seek(18)
            file.write(b"\xf3\x00")  # RISC-V.
        self.assertIn("another processor", self.refusal(copy))

    def test_an_allocator_of_its_own(self) -> None:
        self.assertIn("defines its own malloc", self.refusal(self.compile("own", OWN_MALLOC)))

    def test_thread_sanitizer(self) -> None:
        program = self.compile("races", EMPTY_MAIN, "-fsanitize=thread")
        self.assertIn("ThreadSanitizer", self.refusal("setarch", "-R", program))

    def test_a_cleared_environment(self) -> None:
        self.assertIn("lost LD_PRELOAD", self.refusal("sh", "-c", "unset LD_PRELOAD; exec cat"))

    def test_no_program(self) -> None:
        self.assertIn("not in PATH", self.refusal("no-such-program"))
        self.assertIn("not an executable", self.refusal(self.write("notes.txt", "")))
        self.assertIn("give the program", self.refusal())
