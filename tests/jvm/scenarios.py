"""What the tests that run subject/Scenarios.java share."""

import re
import unittest

from harnesses import Harnesses, Run, installed_jdks
from paths import TREE
from verdicts import LEAKS

JDKS = [Harnesses(TREE, jdk) for jdk in installed_jdks()]
DEFAULT = JDKS[0]


class VerdictTest(unittest.TestCase):
    def assert_says(self, text: str, *parts: str) -> None:
        self.assertRegex(text, re.compile(".*".join(map(re.escape, parts)), re.DOTALL))

    def assert_verdicts(self, run: Run, scenarios: list[str], outermost: str = "") -> None:
        self.assertEqual(sorted(run.failures), sorted(scenarios), run.output)
        leaking = sorted(set(scenarios) & set(LEAKS))
        self.assertEqual(run.failed, leaking, run.output)
        self.assertEqual(run.status, 1 if leaking else 0, run.output)
        for name in leaking:
            self.assert_says(run.failures[name], *LEAKS[name])
        if outermost:
            self.assert_says(run.failures["dropHandle"], "Scenarios.dropHandle", outermost)
        self.assertNotIn("outside tests", run.output)
