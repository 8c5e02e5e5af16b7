"""A GoogleTest program that embeds a JVM."""

import dataclasses
import subprocess
import tempfile
from pathlib import Path

from harnesses import CLEAN_SUITE, collectors_of
from paths import TREE
from scenarios import DEFAULT, JDKS, VerdictTest
from verdicts import ALL, LEAKS, place_of

GROWTH = {
    "growObjects": ["3 Java objects", "Growth$Entry", "field subject.Growth.HISTORY", "Java side"],
    "growThreads": ["Java side", "threads", "forgotten"],
    "growClasses": ["Java side", "classes", "subject.Growth$Plugin"],
    "growBuffers": ["native side grows: 5,000 bytes a round"],
    "growUnsafeMemory": ["native side grows: 7,000 bytes a round"],
    "growDeflaters": ["Deflater.<init>", place_of("new Deflater", "Growth.java"), "Growth.HISTORY"],
    "growHandles": ["300 bytes", "growHandles", "java.lang.Long.value", "subject.Growth.HISTORY"],
}


class Embedded(VerdictTest):
    def test_verdicts_on_each_jdk_and_collector(self) -> None:
        for harness in JDKS:
            for option in (*collectors_of(harness.jdk), "-Xcheck:jni"):
                with self.subTest(jdk=harness.jdk.name, option=option):
                    run = harness.embedded(ALL, [option])
                    self.assert_verdicts(run, ALL, "Scenario::TestBody")

    def test_adds_no_warning_of_its_own_to_checked_jni(self) -> None:
        scenarios = ["giveAllBack", "dropHandle", "holdThroughPeer", "keepBytes"]
        run = DEFAULT.embedded(scenarios, ["-Xcheck:jni"], ["--leakgate_fail_on=lost,jni"])
        self.assert_verdicts(run, scenarios)
        self.assertNotIn("warning", run.output.lower())

    def test_jvm_created_in_main_and_shuffled(self) -> None:
        flags = ["--gtest_shuffle", "--gtest_random_seed=1"]
        self.assert_verdicts(DEFAULT.embedded(ALL, flags=flags, create_in="main"), ALL)

    def test_checking_thread_is_not_attached(self) -> None:
        scenarios = ["dropReference", "dropHandle", "holdInField"]
        self.assert_verdicts(DEFAULT.embedded(scenarios, create_in="thread"), scenarios)

    def test_more_references_than_the_quarantine_holds(self) -> None:
        scenarios = ["deleteManyReferences", "dropReferenceThatAWorkerWasLent"]
        self.assert_verdicts(DEFAULT.embedded(scenarios), scenarios)

    def test_clean_suite(self) -> None:
        for harness in JDKS:
            self.assert_verdicts(harness.embedded(CLEAN_SUITE), CLEAN_SUITE)

    def test_collects_only_for_a_suspect(self) -> None:
        forced = "JvmtiEnv ForceGarbageCollection"
        run = DEFAULT.embedded(["giveAllBack", "holdInField"], ["-Xlog:gc"])
        self.assertNotIn(forced, run.output)
        self.assertIn(forced, DEFAULT.embedded(["dropWeaklyKeptOwner"], ["-Xlog:gc"]).output)

    def test_critical_section_left_on_another_thread(self) -> None:
        run = DEFAULT.embedded(["stayCriticalOnPool", "dropHandle"], ["-XX:+UseSerialGC"])
        self.assert_says(run.failures["stayCriticalOnPool"], *LEAKS["stayCritical"])
        self.assert_says(run.failures["dropHandle"], *LEAKS["dropHandle"])
        self.assertIn("no collection is forced", run.output)

    def test_destroyed_jvm(self) -> None:
        scenarios = ["holdInField", "endAttached", "stayCritical", "destroyJvm", "afterJvm"]
        for harness in JDKS:
            for option in collectors_of(harness.jdk)[::2]:
                self.assert_verdicts(harness.embedded(scenarios, [option]), scenarios)

    def test_the_thread_that_created_the_jvm_may_end_attached(self) -> None:
        scenarios = ["dropHandle", "destroyJvm"]
        self.assert_verdicts(DEFAULT.embedded(scenarios, create_in="ending thread"), scenarios)

    def test_pending_exception(self) -> None:
        run = DEFAULT.embedded(["throwAfterHolding"])
        self.assert_verdicts(run, ["throwAfterHolding"])
        self.assertIn("pending Java exception (java.lang.IllegalStateException)", run.output)

    def test_suppressions_take_java_frames(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            rules = Path(folder, "leaks.supp")
            rules.write_text("leak:Scenarios.dropHandle\nleak:Scenarios.keepBytes\n")
            scenarios = ["dropHandle", "keepBytes", "dropReference"]
            run = DEFAULT.embedded(scenarios, flags=[f"--leakgate_suppressions={rules}"])
        self.assertEqual(run.failed, ["dropReference"], run.output)

    def test_retained_names_the_field(self) -> None:
        scenarios = ["nothing", "work4", "holdInField", "holdInStatic", "freeInSlowCleaner"]
        scenarios += ["holdJdkMemory", "leaveJdkMemoryToCleaners"]
        for harness in JDKS:
            run = harness.embedded(scenarios, flags=["--leakgate_fail_on=retained"])
            expected = ["holdInField", "holdInStatic", "holdJdkMemory"]
            self.assertEqual(run.failed, expected, run.output)
            for line in ("KEPT.add(new Deflater", "KEPT.add(new Inflater", "KEPT.add(ByteBuffer"):
                # Within one finding, which has no blank line.
                pattern = place_of(line, "JdkMemory.java") + r"(\n.+)*Held by .*JdkMemory.KEPT"
                self.assertRegex(run.failures["holdJdkMemory"], pattern)
            self.assert_says(run.failures["holdInField"], "$Owner.handle", "Scenarios.KEPT")
            self.assertIn("field subject.Scenarios.staticHandle", run.failures["holdInStatic"])

    def test_show_held_names_the_java_holder(self) -> None:
        holders = {
            "holdInField": "Owner.handle, under the static field subject.Scenarios.KEPT",
            "holdInThreadLocal": "under subject.Scenarios$Recorder.arguments, in a ThreadLocal",
            "holdInSystemProperty": "Owner.handle, under the static field java.lang.System.props",
        }
        run = DEFAULT.embedded(list(holders), flags=["--leakgate_show_held"])
        self.assert_says(run.output, *holders.values())

    def test_memory_left_to_the_jdks_cleaners_costs_no_collection(self) -> None:
        scenarios = ["nothing", "leaveJdkMemoryToCleaners", "freeInSlowCleaner"]
        run = DEFAULT.embedded(scenarios, ["-verbose:gc"])
        self.assert_verdicts(run, scenarios)
        tests = run.output.split("[ RUN      ]")[1:]
        self.assertEqual(["ForceGarbageCollection" in text for text in tests], [False, False, True])

    def test_kinds_unclosed_and_fd(self) -> None:
        def line(text: str) -> str:
            return place_of(text, "JdkMemory.java")

        leaks = {
            "forgetJdkGzipStream": ["GZIPOutputStream.<init>", line(".write(1)"), "close()"],
            "forgetJdkInflaterAndCollect": [line("new Inflater(true)"), "Cleaner"],
            "freeInSlowCleaner": ["100 bytes", "Natives_allocate", "Cleaner"],
            "freeInFinalizer": ["100 bytes", "Natives_allocate", "finalizer"],
            "forgetJdkDirectoryStream": ["descriptor", "Files.list", line(".count()")],
            "forgetJdkFileAndSocket": ["2 descriptors", line("new FileInputStream")],
        }
        scenarios = ["closeJdkResources", *leaks, "holdJdkMemory", "holdInField", "giveAllBack"]
        for harness in JDKS:
            run = harness.embedded(scenarios, flags=["--leakgate_fail_on=lost,unclosed,fd"])
            self.assertEqual(run.failed, sorted(leaks), run.output)
            for name, parts in leaks.items():
                self.assert_says(run.failures[name], *parts)

    def test_growth(self) -> None:
        flags = ["--leakgate_fail_on=java,growing", "--gtest_repeat=3", "--gtest_shuffle"]
        flags.append("--gtest_random_seed=1")
        for harness in JDKS:
            run = harness.embedded([*GROWTH, "steadyObjects", "steadyOthers", "work6"], flags=flags)
            self.assertEqual(run.failed, sorted(GROWTH), run.output)
            for name, parts in GROWTH.items():
                self.assert_says(run.failures[name], *parts)

    def test_kind_java_needs_rounds_and_a_jvm(self) -> None:
        run = DEFAULT.embedded(["nothing"], flags=["--leakgate_fail_on=java"])
        self.assertEqual(run.status, 2)
        self.assertIn("--gtest_repeat=3", run.output)
        run = DEFAULT.embedded(["afterJvm"], flags=["--leakgate_fail_on=java", "--gtest_repeat=3"])
        self.assertEqual(run.status, 1)
        self.assertIn("has created no JVM", run.output)

    def test_refuses_a_jvm_that_is_not_supported(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            # The default JDK, with a JVM that calls itself Zero.
            home = Path(folder, "jdk")
            subprocess.check_call(["cp", "--recursive", "--symbolic-link", DEFAULT.jdk, home])
            libjvm = home / "lib/server/libjvm.so"
            renamed = libjvm.read_bytes().replace(b"Bit Server VM\0", b"Bit Zero VM\0\0\0")
            libjvm.unlink()
            libjvm.write_bytes(renamed)
            run = dataclasses.replace(DEFAULT, jdk=home).embedded(["nothing"], create_in="main")
        self.assertEqual(run.status, 1, run.output)
        self.assert_says(run.output, "Zero VM", "is not supported", "1 inconclusive")

    def test_library_does_not_depend_on_a_jvm(self) -> None:
        needed = subprocess.check_output(["ldd", TREE / "lib/libleakgate.so"], text=True)
        self.assertIn("libc.so", needed)
        self.assertNotIn("jvm.so", needed)
