"""Verdicts in programs that are built with AddressSanitizer or LeakSanitizer."""

import json
import subprocess
from pathlib import Path
from runpy import run_path

from paths import LEAKGATE, ROOT, SUBJECTS
from scratch_folder import FolderTest

fault_of_case = run_path(str(ROOT / "tests/product/conformance/score"))["fault"]
LINKED = [SUBJECTS / "instrumented", SUBJECTS / "instrumented_static"]
PREBUILT = [SUBJECTS / "instrumented_prebuilt", SUBJECTS / "instrumented_prebuilt_static"]
LEAKS = "--gtest_filter=Leaks.*"
REPORT_OF_LSAN = "LeakSanitizer: detected memory leaks"


class Sanitizers(FolderTest):
    def start(
        self, *command: str | Path, status: int = 0, **environment: str
    ) -> subprocess.CompletedProcess[str]:
        # Older sanitizers cannot cope with newer kernels' address randomisation.
        return self.call("setarch", "-R", *command, status=status, stdin="", **environment)

    def score(self, *command: str | Path, **environment: str) -> None:
        """Holds one run of the cases to their right answers."""
        self.start(*command, "--gtest_output=json:cases.json", status=1, **environment)
        suites = json.loads((self.folder / "cases.json").read_text(errors="replace"))["testsuites"]
        faults = {case["name"]: fault_of_case(case, "failures" in case, False)
                  for suite in suites for case in suite["testsuite"] if case["name"]}
        self.assertGreaterEqual(len(faults), 8)
        self.assertEqual({name: fault for name, fault in faults.items() if fault}, {}, command)

    def test_the_conformance_cases(self) -> None:
        # The sanitizer's dlopen does not search the program's run path, and its new never throws.
        self.score(SUBJECTS / "native_with_address", LD_LIBRARY_PATH=str(SUBJECTS),
                   ASAN_OPTIONS="allocator_may_return_null=1", GTEST_FILTER="-*AllocatorContract")
        self.score(SUBJECTS / "native_with_leak", LD_LIBRARY_PATH=str(SUBJECTS))

    def test_instrumented_code_linked_and_under_leakgate_test(self) -> None:
        for fake, (linked, prebuilt) in enumerate(zip(LINKED, PREBUILT)):
            self.score(linked, ASAN_OPTIONS=f"detect_stack_use_after_return={fake}")
            self.score(LEAKGATE, "test", "--", prebuilt,
                       ASAN_OPTIONS=f"detect_stack_use_after_return={1 - fake}")

    def test_a_leak_is_reported_once_and_one_baseline_accepts_it(self) -> None:
        result = self.start(LINKED[0], LEAKS, "--leakgate_output=out", status=1)
        self.assertNotIn(REPORT_OF_LSAN, result.stderr)
        self.call(LEAKGATE, "baseline", "out", "-o", "leaks.json")
        for program in LINKED:
            self.start(program, LEAKS, "--leakgate_baseline=leaks.json")
        for program in PREBUILT:
            self.start(LEAKGATE, "test", "--baseline", "leaks.json", "--", program, LEAKS)

    def test_with_checking_off_leaksanitizer_works_as_ever(self) -> None:
        commands: list[list[str | Path]] = [[LINKED[0]], [LEAKGATE, "test", "--", PREBUILT[0]]]
        for command in commands:
            self.start(*command, "--gtest_filter=Clean.Annotated*", LEAKGATE_ENABLED="0")
            result = self.start(*command, LEAKS, status=1, LEAKGATE_ENABLED="0")
            self.assertIn(REPORT_OF_LSAN, result.stderr)

    def test_detect_leaks_turns_off_only_leaksanitizer(self) -> None:
        result = self.start(LINKED[0], LEAKS, status=1, ASAN_OPTIONS="detect_leaks=0")
        self.assertRegex(result.stdout, r"(?s)detect_leaks=0 turns off only.*4 leaking")

    def test_a_whole_program_under_leakgate_run(self) -> None:
        source = self.write("main.c", """
            #include <stdlib.h>
            void* volatile held;
            int main(int argc, char** argv) { held = malloc(77); if (argc > 1) held = 0; }""")
        for name in ("address", "leak"):
            self.call("cc", "-g", f"-fsanitize={name}", source, "-o", name)
            self.start(LEAKGATE, "run", "--", f"./{name}")
            result = self.start(LEAKGATE, "run", "-o", f"{name}.out", "--", f"./{name}", "lose",
                                status=1)
            self.assertNotIn(REPORT_OF_LSAN, result.stderr)
            found = self.call(LEAKGATE, "report", f"{name}.out", "--format", "json").stdout
            self.assertEqual(json.loads(found)["totals"]["bytes"], 77)
