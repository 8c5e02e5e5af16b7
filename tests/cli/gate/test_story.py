"""examples/gate through real CTest, from the first red run to a tightened baseline."""

import os
import re
import shutil
from pathlib import Path

from consumer import CMAKE, ConsumerTest, Result, build, run, succeed
from paths import ROOT
from reports import accepted, leakgate, read_report

CTEST = os.environ.get("CTEST", "ctest")
GATE = "leakgate.gate.inventory_test"
OLD_LEAKS = {
    "Quantity.IsTheSecondField", "Quantity.IsZeroWhenAbsent", "Total.AddsTheRecords",
    "Label.PutsTheQuantityFirst"}
KILL = 'if (getenv("KILL") != nullptr) raise(SIGKILL);'
LEAVE = 'const bool left = getenv("LEAVE") != nullptr && (_Exit(0), true);'


def edit(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    assert old in text, old
    path.write_text(text.replace(old, new, 1))


def failed(result: Result) -> set[str]:
    return set(re.findall(r"^\s+\d+ - (\S+) \((?!Skipped|Disabled)", result.stdout, re.MULTILINE))


class Story(ConsumerTest):
    def check_out(self, source: Path, name: str) -> None:
        self.project = self.folder / name
        shutil.copytree(source, self.project, ignore=shutil.ignore_patterns("build"))
        self.baseline = self.project / "leaks.json"
        self.source = self.project / "inventory.cpp"

    def ctest(self, *arguments: str, **environment: str) -> Result:
        return run(CTEST, "-j2", "--output-on-failure", *arguments,
                   cwd=self.project / "build", **environment)

    def run_shards(self, expected_failures: set[str], **environment: str) -> Result:
        """As two machines would, and then the gate that merges them."""
        succeed(CMAKE, "--build", self.project / "build")
        self.reports = self.folder / "artifacts"
        shutil.rmtree(self.reports, ignore_errors=True)
        runs = []
        for shard in "12":
            runs.append(self.ctest("-I", f"{shard},,2", LEAKGATE_SHARD=f"{shard}/2", **environment))
            shutil.copytree(self.project / "build/leakgate-reports", self.reports / shard)
        self.assertEqual(
            failed(runs[0]) | failed(runs[1]), expected_failures, runs[0].stdout + runs[1].stdout)
        for report in self.reports.rglob("*.json"):
            read_report(report)
        baseline = ("--baseline", str(self.baseline)) if self.baseline.exists() else ()
        return leakgate("gate", self.reports, *baseline)

    def check(self, result: Result, status: int, text: str) -> None:
        self.assertEqual(result.returncode, status, result.stdout)
        self.assertIn(text, result.stdout)

    def test_the_whole_story(self) -> None:
        self.prefix = f"-DCMAKE_PREFIX_PATH={self.install()}"
        self.a_leaky_suite_is_red()
        self.memcheck_counts_the_findings()
        self.one_command_turns_it_green()
        self.a_run_clears_the_old_reports_and_nothing_else()
        self.a_rebuild_elsewhere_stays_green()
        self.a_new_leak_is_red()
        self.a_fix_tightens_the_baseline()
        self.a_killed_test_leaves_no_verdict()
        self.a_test_without_a_report_leaves_no_verdict()
        self.checking_can_be_turned_off()
        self.namesakes_in_two_programs_stay_apart()

    def a_leaky_suite_is_red(self) -> None:
        self.check_out(ROOT / "examples/gate", "first")
        edit(self.project / "CMakeLists.txt", "enable_testing()", "include(CTest)")
        edit(self.project / "CMakeLists.txt", "leaks.json)", 'leaks.json PROPERTIES LABELS "a;b")')
        build(self.project, self.prefix, "-DMEMORYCHECK_TYPE=LeakSanitizer")
        self.check(self.run_shards(OLD_LEAKS | {GATE}), 1, "6 tests checked, in 6 reports")

    def memcheck_counts_the_findings(self) -> None:
        result = self.ctest("-T", "memcheck")
        self.assertIn("Direct leak - 4", result.stdout)
        self.assertNotIn("no log of a running CTest", result.stdout)
        self.ctest("-T", "test")
        submission = next((self.project / "build/Testing").rglob("Test.xml")).read_text()
        measured = re.findall(r'name="leakgate_bytes">\s*<Value>(\d+)<', submission)
        self.assertEqual(sorted(map(int, measured)), [7, 8, 10, 15, 40])

    def one_command_turns_it_green(self) -> None:
        self.check(leakgate("baseline", self.reports, "-o", self.baseline), 0, "3 added")
        self.check(self.run_shards(set()), 0, "3 accepted")
        self.check(leakgate("gate", self.reports / "1", "--baseline", self.baseline), 2, "shard 2")

    def a_run_clears_the_old_reports_and_nothing_else(self) -> None:
        folder = self.project / "build/leakgate-reports/inventory_test"
        (folder / "notes.txt").touch()
        self.assertEqual(self.ctest("-R", "Label", GTEST_REPEAT="3").returncode, 0)
        self.assertEqual(sorted(path.suffix for path in folder.iterdir()), [".json", ".txt"])

    def a_rebuild_elsewhere_stays_green(self) -> None:
        self.check_out(self.project, "second checkout")
        edit(self.source, "namespace inventory {",
             f"#include <csignal>\n\n{LEAVE}\n\nnamespace inventory {{")
        edit(self.source, "  char* letters", f"  {KILL}\n  char* letters")
        build(self.project, self.prefix, "-DCMAKE_BUILD_TYPE=RelWithDebInfo")
        self.check(self.run_shards(set()), 0, "3 accepted")
        # The project stays with this build, so the caps become its own.
        self.check(leakgate("baseline", self.reports, "-o", self.baseline, "--prune"), 0, "0 added")

    def a_new_leak_is_red(self) -> None:
        edit(self.source, "std::free(letters);", "// Forgotten.")
        result = self.run_shards({"Name.IsInUpperCase", GATE})
        self.check(result, 1, "1 new, 3 accepted")
        self.assertEqual(re.findall(r"inventory::(\w+)\(", result.stdout), ["UpperCaseName"])

    def a_fix_tightens_the_baseline(self) -> None:
        edit(self.source, "// Forgotten.", "std::free(letters);")
        edit(self.source, "return label;", "std::free(text);\n  return label;")
        self.check(self.run_shards(set()), 0, "2 accepted, 1 fixed")
        edit(self.project / "CMakeLists.txt", "leaks.json PROP", "leaks.json STRICT PROP")
        self.check(self.run_shards({GATE}), 0, "2 accepted, 1 fixed")
        self.check(
            leakgate("baseline", self.reports, "-o", self.baseline, "--tighten"), 0, "1 removed")
        self.assertEqual(accepted(self.baseline), {
            "inventory::ParseQuantity":
                {"Quantity.IsTheSecondField@inventory_test": 8,
                 "Quantity.IsZeroWhenAbsent@inventory_test": 7},
            "inventory::ParseQuantity < inventory::TotalQuantity":
                {"Total.AddsTheRecords@inventory_test": 15}})

    def a_killed_test_leaves_no_verdict(self) -> None:
        result = self.run_shards({"Name.IsInUpperCase", GATE}, KILL="1")
        self.check(result, 2, "while running Name.IsInUpperCase")

    def a_test_without_a_report_leaves_no_verdict(self) -> None:
        self.check(self.run_shards({GATE}, LEAVE="1"), 2, "Name.IsInUpperCase and it left no")

    def checking_can_be_turned_off(self) -> None:
        self.check(self.run_shards(set(), LEAKGATE_ENABLED="0"), 2, "turned off")

    def namesakes_in_two_programs_stay_apart(self) -> None:
        (self.project / "twin.cpp").write_text(
            "#include <gtest/gtest.h>\nTEST(Name, IsInUpperCase) {}")
        with (self.project / "CMakeLists.txt").open("a") as lists:
            lists.write("add_executable(twin twin.cpp)\n"
                        "target_link_libraries(twin PRIVATE leakgate::gtest_main)\n"
                        "leakgate_discover_tests(twin BASELINE none.json)\n")
        self.check(self.run_shards(set()), 0, "in 7 reports")
