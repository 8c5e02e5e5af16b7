"""JUnit 5 tests in an ordinary java process."""

import dataclasses
import json
import subprocess
import tempfile
from pathlib import Path

from harnesses import AUTODETECT, CLEAN_SUITE, JARS, feature_version
from paths import TREE
from scenarios import DEFAULT, JDKS, VerdictTest
from verdicts import ALL

UNLOADED = dataclasses.replace(DEFAULT, checked=False)
# Not a file in subject/, all of which JDK 17 compiles.
FOREIGN_CASES = """
package subject;
import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import org.junit.jupiter.api.Test;

class ForeignCases {
  static MethodHandle find(String name, Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    var type = FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
    return linker.downcallHandle(linker.defaultLookup().find(name).get(), type, options);
  }

  @Test void drops() throws Throwable { find("malloc").invoke(77L); }

  @Test void dropsArena() { Arena.ofConfined().allocate(88); }

  @Test void leavesArenaToCollector() { Arena.ofAuto().allocate(88); }

  @Test void freesWhatTheLibraryAllocated() throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      find("free").invoke((long) find("strdup").invoke(arena.allocateFrom("text").address()));
    }
  }

  @Test void allocatesInCriticalCalls() throws Throwable {
    MethodHandle malloc = find("malloc", Linker.Option.critical(false)), free = find("free");
    for (int count = 0; count < 20_000; count++) free.invoke((long) malloc.invoke(8L));
  }
}
"""
# @ParameterizedClass needs JUnit 5.13, so this gives the extension such a test's unique id.
CLASS_INVOCATION = """
import java.lang.reflect.*;
import org.junit.jupiter.api.extension.ExtensionContext;

class Naming {
  public static void main(String[] ids) throws Exception {
    Method name = leakgate.junit.LeakgateExtension.class
        .getDeclaredMethod("methodName", ExtensionContext.class);
    name.setAccessible(true);
    for (String id : ids) {
      InvocationHandler context = (self, method, arguments) -> switch (method.getName()) {
        case "getRequiredTestClass" -> Naming.class;
        case "getRequiredTestMethod" -> Naming.class.getMethod("main", String[].class);
        default -> id;
      };
      System.out.println(name.invoke(null, Proxy.newProxyInstance(
          Naming.class.getClassLoader(), new Class<?>[] {ExtensionContext.class}, context)));
    }
  }
}
"""


class Junit(VerdictTest):
    def test_verdicts_on_each_jdk(self) -> None:
        for harness in JDKS:
            self.assert_verdicts(harness.junit(ALL), ALL, "ScenarioCases.scenario")

    def test_each_invocation_of_a_parameterized_class_has_its_own_name(self) -> None:
        ids = ["[class:Naming]", "[class-template:Naming]/[class-template-invocation:#2]"]
        class_path = ":".join([f"{TREE}/share/java/leakgate-junit.jar", *JARS])
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "Naming.java").write_text(CLASS_INVOCATION)
            names = subprocess.check_output(
                [str(DEFAULT.jdk / "bin/java"), "-cp", class_path, "Naming.java",
                 *(f"[engine:junit-jupiter]/{each}/[method:main()]" for each in ids)],
                cwd=folder, text=True)
        self.assertEqual(names.split(), ["Naming.main", "Naming/2.main"])

    def test_clean_suite(self) -> None:
        for harness in JDKS:
            self.assert_verdicts(harness.junit(CLEAN_SUITE), CLEAN_SUITE)

    def test_lifecycle_by_annotation_and_by_detection_too(self) -> None:
        for options in ((), (AUTODETECT,)):
            run = DEFAULT.junit_class("LifecycleCases", options)
            # The launcher's XML shows the failure of a class in each of its tests.
            expected = ["dynamicLeak", "failsByItself", "leavesInField", "leavesInSharedField"]
            self.assertEqual(run.failed, expected, run.output)
            self.assertNotIn("Leaked", run.failures["failsByItself"])
            self.assertIn("Leaked 30 bytes", run.failures["leavesInField"])
            self.assertIn("40 bytes in 1 block in the set-up", run.failures["leavesInSharedField"])
            self.assertIn("2 leaking, 1 skipped, 0 inconclusive; 1 failure outside", run.output)

    def test_only_annotated_classes_and_tests_that_run_are_checked(self) -> None:
        run = DEFAULT.junit_class("InstanceCases$WithDisabledTest InstanceCases$Unannotated")
        self.assertEqual(run.status, 0, run.output)
        self.assertIn("1 test checked, 0 leaking", run.output)

    def test_a_shared_instance_belongs_to_its_class(self) -> None:
        run = DEFAULT.junit_class("InstanceCases$SharedAndNeverClosed")
        self.assertIn("70 bytes in 1 block in the set-up", run.failures["usesIt"], run.output)

    def test_memory_lost_later_fails_the_class_and_names_the_test(self) -> None:
        run = DEFAULT.junit(["holdInField", "forgetAll"])
        self.assertEqual(run.status, 1, run.output)
        self.assert_says(run.output, "1,234 bytes", "in the test subject.ScenarioCases.scenario/1")

    def test_foreign_function_calls(self) -> None:
        newer = [harness for harness in JDKS if feature_version(harness.jdk) >= 22]
        if not newer:
            self.skipTest("no JDK 22 or later is installed")
        for harness in newer:
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder, "ForeignCases.java")
                source.write_text(FOREIGN_CASES)
                classes = TREE / "tests/jvm/classes"
                subprocess.check_call(
                    [harness.jdk / "bin/javac", "-cp", ":".join(JARS), "-d", classes, source])
            run = harness.junit_class("ForeignCases", [AUTODETECT])
            self.assertEqual((len(run.failures), run.failed),
                             (5, ["drops", "dropsArena"]), run.output)
            self.assert_says(run.failures["dropsArena"], "88 bytes", "ForeignCases.dropsArena")
            self.assert_says(run.failures["drops"], "77 bytes", "ForeignCases.drops")

    def test_options_and_report(self) -> None:
        scenarios = ["dropHandle", "dropWeaklyKeptOwner"]
        with tempfile.TemporaryDirectory() as folder:
            options = ["-Dleakgate.threshold=2K", f"-Dleakgate.output={folder}"]
            run = DEFAULT.junit(scenarios, options, {"LEAKGATE_THRESHOLD": "1000"})
            self.assertEqual(run.failed, ["dropWeaklyKeptOwner"], run.output)
            command = str(TREE / "bin/leakgate")
            gate = subprocess.run([command, "gate", folder], capture_output=True)
            self.assertEqual(gate.returncode, 1)
            report = subprocess.check_output([command, "report", folder, "--format", "json"])
        self.assertIn("ScenarioCases.scenario/2", json.loads(report)["groups"][0]["tests"][0])

    def test_repeated_tests_are_rounds(self) -> None:
        options = [AUTODETECT, "-Dleakgate.fail_on=java,growing"]
        run = DEFAULT.junit_class("ScenarioCases$Rounds", options)
        self.assertEqual(run.failed, ["handles4", "objects3"], run.output)
        self.assertIn("subject.Growth.HISTORY", run.failures["objects3"])

    def test_parallel_tests_run_one_at_a_time(self) -> None:
        parallel = [f"-Djunit.jupiter.execution.parallel.{each}"
                    for each in ("enabled=true", "mode.default=concurrent")]
        run = DEFAULT.junit(["nothing", "dropHandle", *["nothing"] * 6], parallel)
        self.assertEqual(run.failed, ["dropHandle"], run.output)
        self.assert_says(run.output, "parallel execution is turned off", "8 tests checked")

    def test_refuses_what_it_cannot_check(self) -> None:
        agent = f"-agentpath:{DEFAULT.library}"
        for run, reason in (
            (UNLOADED.junit(["nothing"], [AUTODETECT]), "LD_PRELOAD=LIB and the option -agentpath"),
            (UNLOADED.junit(["nothing"], [AUTODETECT, agent]), "set the variable LD_PRELOAD"),
            (DEFAULT.junit(["nothing"], ["-Dleakgate.threshold=much"]), "bad value 'much'"),
            (DEFAULT.junit(["nothing"], ["-Dleakgate.fail_on=java"]), "@RepeatedTest(3)"),
        ):
            self.assertEqual(run.status, 1, run.output)
            self.assertIn(reason, run.output)

    def test_a_run_that_checks_nothing_fails(self) -> None:
        run = DEFAULT.junit_class("InstanceCases$Unannotated")
        self.assertEqual((run.status, run.failed), (1, []), run.output)
        self.assert_says(run.output, "no test was checked", AUTODETECT)

    def test_turned_off(self) -> None:
        for harness in (DEFAULT, UNLOADED):
            run = harness.junit(["dropHandle"], [AUTODETECT], {"LEAKGATE_ENABLED": "0"})
            self.assertEqual((run.status, run.failures), (0, {"dropHandle": ""}), run.output)
            self.assertIn("checking is off", run.output)
