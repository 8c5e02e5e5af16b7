"""The tools that ci/bench compares, and what one workload costs under one of them."""

import statistics
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lib import running, suites


@dataclass(frozen=True)
class Tool:
    title: str
    checker: str  # How the program is linked: see tests/product/benchmarks/checkers.cmake.
    wrapper: Sequence[str] = ()  # `{scratch}` stands for a temporary folder.
    environment: Mapping[str, str] = field(default_factory=dict)
    is_slow: bool = False  # Runs once, and may reach the time limit.


TOOLS = {
    "plain": Tool("plain", "plain"),
    "leakgate": Tool("leakgate", "leakgate"),
    "boost": Tool("leakgate, unwinder=boost", "leakgate", (), {"LEAKGATE_UNWINDER": "boost"}, True),
    "lsan": Tool("LeakSanitizer at exit", "lsan", (), {"LSAN_OPTIONS": "exitcode=0"}),
    "lsan-each": Tool("LeakSanitizer after each test", "lsan_each", is_slow=True),
    "heaptrack": Tool("heaptrack", "plain", ("heaptrack", "-o", "{scratch}/trace"), is_slow=True),
    "valgrind": Tool("Valgrind", "plain", ("valgrind", "-q", "--leak-check=full"), is_slow=True),
}


@dataclass(frozen=True)
class Workload:
    """The programs BUILD/CHECKER/GROUP/*, run one after another."""

    build: Path
    group: str
    flags: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    may_fail: bool = False  # Some of its tests leak on purpose, or race with its own threads.


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float = 0
    peak_kib: float = 0  # Of the largest process.
    problem: str = ""  # Why there are no figures.


def measure_once(workload: Workload, tool: Tool, limit: float) -> Cost:
    cpu_seconds, peak_kib = 0.0, 0
    for program in sorted((workload.build / tool.checker / workload.group).iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            # A child's own record of its peak starts from that of this interpreter.
            peak = Path(scratch, "peak")
            wrapper = [word.format(scratch=scratch) for word in tool.wrapper]
            result = running.run(
                ["time", "--quiet", "--format=%M", f"--output={peak}", *wrapper, program,
                 *workload.flags],
                suites.working_folder(workload.group, Path(scratch)),
                {"TEST_TMPDIR": f"{scratch}/", **workload.environment, **tool.environment}, limit)
            if result.timed_out:
                return Cost(problem="timed out")
            ran_to_its_end = result.status == 1 and " FAILED TEST" in result.output
            if result.status != 0 and not (workload.may_fail and ran_to_its_end):
                print(f"{program} failed:\n{result.output[-1500:]}", file=sys.stderr)
                return Cost(problem="failed")
            peak_kib = max(peak_kib, int(peak.read_text()))
        cpu_seconds += result.cpu_seconds
        limit -= result.wall_seconds
    return Cost(cpu_seconds, peak_kib)


def measure(
    workload: Workload, tools: Sequence[str], repeats: int, slow_limit: float
) -> dict[str, Cost]:
    """The median cost under each tool. The tools take turns, so a busy spell hits them all."""
    samples: dict[str, list[Cost]] = {name: [] for name in tools}
    for repeat in range(repeats):
        for name in tools:
            tool = TOOLS[name]
            if repeat == 0 or not tool.is_slow:
                limit = slow_limit if tool.is_slow else 3600
                samples[name].append(measure_once(workload, tool, limit))
    return {name: median(costs) for name, costs in samples.items()}


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.cpu_seconds for cost in costs),
        statistics.median(cost.peak_kib for cost in costs),
        max(cost.problem for cost in costs))
