"""One CMakeLists.txt in the legs of a CI matrix. ci/example-matrix has the slower ones."""

import re

from consumer import CMAKE, InstalledTest, run, succeed, write_project
from paths import LEAKGATE, ROOT

ONE_TEST = """
    find_package(leakgate CONFIG REQUIRED)
    add_executable(cipher_test ${sources})
    target_link_libraries(cipher_test PRIVATE leakgate::gtest_main)
    target_compile_options(cipher_test PRIVATE ${sanitizer})
    target_link_options(cipher_test PRIVATE ${sanitizer})
    enable_testing()
    add_test(cipher_test cipher_test)
    leakgate_gate_tests(cipher_test BASELINE leaks.json)"""
# Older sanitizers cannot cope with newer kernels' address randomisation.
CTEST = ("setarch", "-R", "ctest", "--verbose")


class Legs(InstalledTest):
    def setUp(self) -> None:
        super().setUp()
        self.tree = self.project / "build"

    def configure(self, body: str, *arguments: str) -> str:
        write_project(self.project, body)
        return succeed(CMAKE, "-GNinja", "-S", self.project, "-B", self.tree,
                       f"-DCMAKE_PREFIX_PATH={self.prefix}", *arguments)

    def test_one_add_test_gets_a_gate_and_coverage_shows_only_the_users_code(self) -> None:
        self.configure(ONE_TEST, "-DCMAKE_CXX_FLAGS=--coverage")
        succeed("ninja", cwd=self.tree)
        self.assertRegex(run(*CTEST, cwd=self.tree).stdout, r"leakgate.gate.cipher_test \(Failed")
        reports = self.tree / "leakgate-reports"
        succeed(LEAKGATE, "baseline", reports, "-o", self.project / "leaks.json")
        self.assertRegex(succeed(*CTEST, cwd=self.tree), r"gate.cipher_test \.+ +Passed")

        covered = succeed("gcov", "--no-output", *self.tree.rglob("*.gcda"))
        self.assertIn("cipher.cpp'", covered)
        self.assertNotRegex(covered, "File '.*(include|share)/leakgate/")

        # A program that leaves no report fails the gate.
        program = self.tree / "cipher_test"
        program.rename(self.tree / "kept")
        program.symlink_to("/bin/true")
        self.assertRegex(run(*CTEST, cwd=self.tree).stdout, r"leakgate.gate.cipher_test \(Failed")
        (self.tree / "kept").rename(program)
        succeed(*CTEST, cwd=self.tree)

        # The same tree as a ThreadSanitizer leg. Its old reports must not pass for new ones.
        said = self.configure(ONE_TEST, "-DCMAKE_CXX_FLAGS=-fsanitize=undefined,thread")
        self.assertEqual(len(re.findall("standing aside.*ThreadSanitizer", said)), 1, said)
        self.assertNotIn("libleakgate", succeed("ninja", "-t", "commands", cwd=self.tree))
        self.assertEqual(run(LEAKGATE, "gate", reports).returncode, 2)

    def test_a_sanitizer_that_only_the_compiler_sees_skips_the_gate(self) -> None:
        self.configure(ONE_TEST, "-Dsanitizer=$<1:-fsanitize=thread>")
        succeed("ninja", cwd=self.tree)
        output = succeed(*CTEST, cwd=self.tree)
        self.assertIn("checking is off: this program was built with ThreadSanitizer", output)
        self.assertIn("The gate is skipped: cipher_test was built with ThreadSanitizer.", output)

    def test_a_flag_that_is_switched_off_turns_no_check_off(self) -> None:
        said = self.configure("add_compile_options($<0:-fsanitize=thread>)" + ONE_TEST)
        self.assertNotIn("aside", said)
        self.assertIn("leakgate.gate.cipher_test", succeed("ctest", "-N", cwd=self.tree))

    def test_musl_schedules_none_of_the_runtime(self) -> None:
        body = ONE_TEST.replace("find_package(leakgate CONFIG REQUIRED)",
                                f"add_subdirectory({ROOT} leakgate)")
        said = self.configure(body, "-DCMAKE_CXX_COMPILER=musl-gcc")
        self.assertIn("standing aside, because the target is not 64-bit Linux with glibc", said)
        commands = succeed("ninja", "-t", "commands", cwd=self.tree)
        self.assertIn("gtest_main.cpp", commands)
        self.assertNotIn("plugin/runtime", commands)
