"""Each scenario gets its verdict and its message, in order, shuffled and repeated."""

import tempfile
import unittest
from pathlib import Path

from kind_runs import PROGRAM, Outcome, run, run_scenarios

ON_STACK = r"Held by the stack of thread \d+"
JOURNAL = (r"Journal::Record\(\) +\S*growth_scenarios.cpp:\d+.*"
           r"Held by the global \S*Journal::Get\(\)::journal\n"
           r" +through a block of 24 bytes, allocated in \S*Journal::Get\(\) at \S*growth_scen")

# What the message of each failing scenario must say.
MESSAGES = {
    "RetainedFails.Global":
        r"Leaked 188 bytes in 3 blocks.*Register\(\) +\S*retained_scenarios.cpp:\d+.*"
        r"Held by the global Registry::entries\n",
    "RetainedFails.ThroughAnOlderBlock":
        r"Tag\(.*Held by the global \S*kOwner\n +through a block of 24 bytes, allocated in "
        r"\S*MakeOwner\(\) at \S*retained_scenarios.cpp:\d+",
    "RetainedFails.FunctionStatic": r"Held by the global \S*TestBody\(\)::seen\n",
    "RetainedFails.ThreadLocal": r"Held by the thread-local \S*per_thread of thread \d+",
    "RetainedFails.ThreadLocalOfAPlugin": r"FillPluginBuffer.*Held by a thread-local .* dlopen",
    "RetainedFails.PthreadKey": r"11 bytes.*from strdup.*Held by a pthread key of thread",
    "RetainedFails.FromAnotherThread":
        r"Registry::entries.*On thread \d+.*RetainedFails.FromAnotherThread started",
    "RetainedFails.InAGlobalEnvironment": r"Tag\(.*Held by the global testing::UnitTest",
    "RetainedFails.BesideALookAlikePointer":
        r"Leaked 1,048,576 bytes in 1 block.*Held by the global \S*frames\n",

    "GrowingFails.Singleton": JOURNAL + r".*It grows by 148 bytes a round",
    "GrowingFails.DoublingVector": r"Held by the global \S*samples\n.*grows by 20 bytes a round",
    "GrowingFails.VectorThatTwoFunctionsFill": r"::numbers\n.*grows by 12 bytes a round",
    "GrowingFails.BesideACache": r"::history\n.*grows by 24 bytes a round",
    "GrowingFails.Realloc": r"from realloc.*::buffer\n.*grows by 40 bytes a round",

    "NoGrowthFails.Singleton": r"Statement: Journal::Get.*" + JOURNAL + r".*by 148 bytes a round",
    "NoGrowthFails.DoublingVector": r"AppendOne\(.*" + ON_STACK + r".*by 4 bytes a round",
    "NoGrowthFails.VectorWithRoomLeft": ON_STACK + r".*by 4 bytes a round",
    "NoGrowthFails.VectorThatDoublesLate": ON_STACK + r".*by 4 bytes a round",
    "NoGrowthFails.String": r"by 3 bytes a round",
    "NoGrowthFails.Deque": r"std::deque.*" + ON_STACK,
    "NoGrowthFails.BesideAFullCache": r"Leaked 148 bytes.*" + JOURNAL,
    "NoGrowthFails.LargeBlocks": r"by 8,388,632 bytes a round.* after round 32\.",
    "NoGrowthFails.LostBlocks": r"bytes in [\d,]+ blocks, from operator new(?!.*growing)",
    "NoGrowthFails.Assert": JOURNAL + ".*streamed",

    "FdFails.File": r"1 descriptor, from open.*OpenLog\(\) +\S*handle_scen.*\d+ is /dev/null\.",
    "FdFails.Stream": r"FdFails_Stream_Test::TestBody.*is /dev/zero\.",
    "FdFails.HalfOfAPipe": r"1 descriptor, from pipe.*is the write end of a pipe",
    "FdFails.Socket": r"from socket.*is a TCP socket listening on 127.0.0.1:\d+",
    "FdFails.Event": r"from eventfd.*is of the type eventfd",
    "FdFails.Duplicate": r"from fcntl.*FdFails_Duplicate_Test::TestBody",
    "FdFails.CallThatIsNotHooked": r"is /dev/full\..*It has no stack",

    "ThreadFails.StillRunning": r'StartPoller\(\) +\S*handle_scen.*"poller" is still running',
    "ThreadFails.NeverJoined": r'from pthread_create.*"quick" has ended, and was never joined',
    "ThreadFails.C11NeverJoined": r"from thrd_create.*C11NeverJoined_Test::TestBody.*never joined",

    "MmapFails.Anonymous": r"MapArena\(.*handle_scen.*It maps 65,536 bytes of anonymous memory",
    "MmapFails.File": r"It maps 65,536 bytes of /[^\n]*kinds_scenarios",
    "MmapFails.PartlyUnmapped": r"It maps 131,072 bytes",
    "MmapFails.Remapped": r"from mremap.*It maps 262,144 bytes",

    "BudgetFails.Allocation": r"allocated 200 bytes in 2 blocks.*UseScratch\(.*budget_scen",
    "BudgetFails.EmptyBlock": r"allocated 0 bytes in 1 block",
    "BudgetFails.PeakByOneByte":
        r"held 3,000 bytes in 2 blocks; the budget is 2,999 bytes.*MakeBuffer\(.*UseScratch\(",
    "BudgetFails.PeakNamesOnlyItsOwnStacks": r"held 2,000 bytes in 1 block(?!.*UseScratch)",
    "BudgetFails.FreeingOlderBlocksEarnsNothing": r"held 2,000 bytes in 1 block",
    "BudgetFails.OuterOfTwo": r"allocated 100 bytes in 1 block",
    "BudgetFails.AssertNoAllocations": r"allocated 100 bytes.*streamed",
    "BudgetFails.AssertPeak": r"held 100 bytes.*streamed",
    "BudgetFails.AssertNoLeaks": r"Leaked 124 bytes in 2 blocks in the statement.*streamed",
}

SHUFFLED = ("--gtest_shuffle", "--gtest_random_seed=7")


class Verdicts(unittest.TestCase):
    def assert_outcome(self, outcome: Outcome, must_fail: bool) -> None:
        with self.subTest(outcome.name):
            self.assertEqual(outcome.failed, must_fail, outcome.text)
            if must_fail:
                self.assertRegex(outcome.text, "(?s)" + MESSAGES[outcome.name])
                self.assertEqual(outcome.text.count(": Failure\n"), 1, outcome.text)

    def assert_verdicts(self, family: str, fail_on: str, *flags: str, rounds: int = 1,
                        failing_rounds: int | None = None) -> None:
        result = run_scenarios(f"{family}Fails.*:{family}*Passes.*", fail_on,
                               f"--gtest_repeat={rounds}", *flags)
        outcomes = result.outcomes
        self.assertEqual(result.status, 1, result.output)
        self.assertNotIn("outside tests", result.output)
        self.assertEqual({each.name for each in outcomes if "Fails." in each.name},
                         {name for name in MESSAGES if name.startswith(family)})
        first_failing = len(outcomes) - len(outcomes) // rounds * (failing_rounds or rounds)
        for index, outcome in enumerate(outcomes):
            self.assert_outcome(outcome, "Fails." in outcome.name and index >= first_failing)

    def assert_in_any_order(self, family: str, fail_on: str) -> None:
        self.assert_verdicts(family, fail_on)
        self.assert_verdicts(family, fail_on, *SHUFFLED, rounds=3)

    def test_retained(self) -> None:
        self.assert_in_any_order("Retained", "lost,retained")

    def test_fd(self) -> None:
        self.assert_in_any_order("Fd", "lost,fd")

    def test_thread(self) -> None:
        self.assert_in_any_order("Thread", "lost,thread")

    def test_mmap(self) -> None:
        self.assert_in_any_order("Mmap", "lost,mmap")

    def test_budgets(self) -> None:
        self.assert_in_any_order("Budget", "lost")

    def test_no_growth(self) -> None:
        self.assert_in_any_order("NoGrowth", "lost")

    def test_growing_fails_in_the_last_round(self) -> None:
        for rounds in (3, 4, 10):
            self.assert_verdicts("Growing", "lost,growing", rounds=rounds, failing_rounds=1)
            self.assert_verdicts("Growing", "growing", *SHUFFLED, rounds=rounds, failing_rounds=1)

    def test_growth_within_a_buffer_fails_the_run(self) -> None:
        result = run_scenarios("GrowingOverTheRun.*", "growing", "--gtest_repeat=3")
        self.assertEqual(result.status, 1, result.output)
        self.assertRegex(result.output, r"(?s)Held by the global \S*warmed_up\n.*by 4 bytes a")


class Choice(unittest.TestCase):
    def test_the_kinds_are_off_by_default(self) -> None:
        result = run(PROGRAM, "--gtest_repeat=3",
                     "--gtest_filter=Retained*:Growing*:Fd*:Thread*:Mmap*")
        self.assertEqual(result.status, 0, result.output)

    def test_all_passes_clean_tests_and_passes_over_growing(self) -> None:
        result = run_scenarios("*Passes.*-Growing*", "all")
        self.assertEqual(result.status, 0, result.output)

    def test_all_finds_every_kind(self) -> None:
        names = ("RetainedFails.ThreadLocal", "FdFails.File", "ThreadFails.NeverJoined",
                 "MmapFails.Anonymous", "GrowingFails.Singleton")
        result = run_scenarios(":".join(names), "all", "--gtest_repeat=3")
        texts = {outcome.name: outcome.text for outcome in result.outcomes}
        for name in names:
            self.assertRegex(texts[name], "(?s)" + MESSAGES[name])

    def test_growing_needs_three_rounds(self) -> None:
        result = run_scenarios("Totals.Empty", "growing", "--gtest_repeat=2")
        self.assertEqual(result.status, 2, result.output)
        self.assertIn("--gtest_repeat=3", result.output)
        self.assertEqual(result.outcomes, [])

    def test_a_stripped_program(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "stripped"
            self.assertEqual(run("strip", "-o", program, PROGRAM).status, 0)
            named = run_scenarios("RetainedPasses.*", "retained", program=program)
            clean = run_scenarios("*Passes.*-NoGrowth*:*.MockThatMayLeak", "all",
                                  "--gtest_repeat=3", program=program)
            growing = run_scenarios("NoGrowthFails.Singleton", "lost", program=program)
        self.assertEqual(named.status, 2, named.output)
        self.assertIn("the program is stripped", named.output)
        self.assertEqual(clean.status, 0, clean.output)
        self.assertIn("retained is not checked", clean.output)
        self.assertRegex(growing.output, r"Held by a global at stripped\+0x")
