"""Scores leakgate and AddressSanitizer on the service of tests/product/soak, which often leaks."""

import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lib import running

PROGRAMS = {"leakgate": "service", "AddressSanitizer": "service_with_asan"}
TESTS_IN_A_PROCESS = 1000
LEAST_SHARE = 0.98
# libc++'s std::function keeps its last callable when it is emptied, so each waiting worker still
# points to a request. A stack has no types, and no scan can prove that pointer dead.
LEAST_SHARE_WITH_LIBCXX = 0.7
PLANTED = "This test leaks."


def run(program: Path, seed: int, tests: int) -> Counter[str]:
    """Counts the verdicts of one process. A test counts as failed if it is blamed for a leak."""
    variables = {"SERVICE_SEED": str(seed), "SERVICE_TESTS": str(tests)}
    # Older sanitizer runtimes cannot start under the address randomisation of newer kernels.
    command: list[str | Path] = ["setarch", "-R", program] if "asan" in program.name else [program]
    return count(running.run(command, program.parent, variables, 900).output, tests)


def count(output: str, tests: int) -> Counter[str]:
    sections = re.findall(r"\[ RUN +\](.*?)\[ +(OK|FAILED) +\]", output, re.DOTALL)
    counts = Counter({"broken runs": int(len(sections) != tests)})
    counts["later"] = sum(map(int, re.findall(r"(\d+) failures? outside tests", output)))
    leaked_before = 0
    for text, verdict in sections:
        has_failed = verdict == "FAILED"
        # The sanitizer reports every earlier leak again, so only a rise counts against this test.
        if summary := re.search(r"SUMMARY: \w+: (\d+) byte", text):
            has_failed, leaked_before = int(summary[1]) > leaked_before, int(summary[1])
        counts["leaks"] += PLANTED in text
        counts["found" if PLANTED in text else "clean tests failed"] += has_failed
    return counts


def compare(folder: Path, tests: int, first_seed: int, processes: int) -> bool:
    """Prints a line for each tool and way to run. True if leakgate's are good enough."""
    passed = True
    for each in (min(tests, TESTS_IN_A_PROCESS), 1):
        seeds = range(first_seed, first_seed + tests, each)
        for tool, name in PROGRAMS.items():
            with ThreadPoolExecutor(processes) as pool:
                runs = [pool.submit(run, folder / name, seed, each) for seed in seeds]
            total = sum((job.result() for job in runs), Counter[str]())
            print(f"Service, {each:,} in a process, {tool}: "
                  f"{total['found']:,} of {total['leaks']:,} "
                  f"leaks failed their own test, {total['clean tests failed']:,} clean tests "
                  f"failed, {total['broken runs']} runs broke", flush=True)
            if tool == "leakgate":
                passed &= total["found"] >= LEAST_SHARE * total["leaks"]
                passed &= total["clean tests failed"] + total["broken runs"] == 0
    return passed


def main(program: str) -> bool:
    """Scores one build of the service. True if it is good enough."""
    total = run(Path(program).resolve(), 1, TESTS_IN_A_PROCESS)
    print(f"Service: {total['found']} of {total['leaks']} leaks failed their own test and "
          f"{total['later']} the run, {total['clean tests failed']} clean tests failed")
    share = LEAST_SHARE_WITH_LIBCXX if b"libc++.so" in Path(program).read_bytes() else LEAST_SHARE
    return (total["found"] >= share * total["leaks"]
            and LEAST_SHARE * total["leaks"] <= total["found"] + total["later"] <= total["leaks"]
            and total["clean tests failed"] + total["broken runs"] == 0)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
