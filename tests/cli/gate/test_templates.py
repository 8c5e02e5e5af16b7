"""The CI templates' own steps on examples/gate, with a leak added and then fixed."""

import json
import shutil
from pathlib import Path
from typing import Any

from consumer import ConsumerTest, succeed
from paths import LEAKGATE, ROOT
from pipelines import GitHub, GitLab, Pipeline, load

TEMPLATES = ROOT / "ci/templates"


class Templates(ConsumerTest):
    prefix: Path
    project: Path
    first: GitHub

    @classmethod
    def setUpClass(cls) -> None:
        """The first run has no baseline, and its reports give the one that the others use."""
        super().setUpClass()
        cls.prefix = cls.install()
        cls.project = shutil.copytree(ROOT / "examples/gate", cls.folder / "project")
        cls.first = cls.github(load(TEMPLATES / "github-actions.yml"))
        succeed(LEAKGATE, "baseline", cls.first.jobs["gate"].workspace / "build/leakgate-reports",
                "-o", cls.project / "leaks.json")

    @classmethod
    def github(cls, workflow: Any) -> GitHub:
        pipeline = GitHub(cls.project, cls.prefix, cls.folder)
        pipeline.run(workflow)
        return pipeline

    def gitlab(self) -> GitLab:
        pipeline = GitLab(self.project, self.prefix, self.folder)
        pipeline.run(load(TEMPLATES / "gitlab-ci.yml"))
        return pipeline

    def set_leak(self, leaks: bool) -> None:
        source = (ROOT / "examples/gate/inventory.cpp").read_text()
        (self.project / "inventory.cpp").write_text(
            source.replace("std::free(letters);", "") if leaks else source)

    def check(self, pipeline: Pipeline, passed: bool, text: str) -> None:
        gate = pipeline.jobs["gate"]
        self.assertEqual(gate.passed, passed, gate.log)
        self.assertIn(text, gate.log)

    def test_without_a_baseline_every_leak_is_new(self) -> None:
        self.check(self.first, False, "Causes: 3 new.")

    def test_github_in_one_job(self) -> None:
        workflow = load(TEMPLATES / "github-actions.yml")
        workflow["jobs"]["gate"]["steps"][-1]["with"] = {"code-scanning": "true", "strict": "true"}
        self.set_leak(True)
        red = self.github(workflow)
        self.check(red, False, "\n::error file=inventory.cpp,line=32,")
        self.assertIn("UpperCaseName", (red.runner / "STEP_SUMMARY").read_text())
        self.assertIn("The gate fails", (red.artifacts / "leaks-html").read_text())
        alerts = json.loads((red.artifacts / "code-scanning").read_text())["runs"][0]["results"]
        self.assertEqual([alert["baselineState"] for alert in alerts], ["new"])
        self.set_leak(False)
        self.check(self.github(workflow), True, "Causes: 3 accepted.")

    def test_github_in_shards(self) -> None:
        workflow = load(TEMPLATES / "github-actions-sharded.yml")
        self.set_leak(True)
        self.check(self.github(workflow), False, "6 reports. Causes: 1 new, 3 accepted.")
        self.set_leak(False)
        self.check(self.github(workflow), True, "6 reports. Causes: 3 accepted.")

    def test_a_misspelt_input_fails_the_job(self) -> None:
        workflow = load(TEMPLATES / "github-actions.yml")
        workflow["jobs"]["gate"]["steps"][-1]["with"] = {"steps": "gaet"}
        self.check(self.github(workflow), False, "steps is 'gaet'")

    def test_gitlab(self) -> None:
        self.set_leak(True)
        red = self.gitlab()
        self.check(red, False, "6 reports. Causes: 1 new, 3 accepted.")
        worst = json.loads((red.artifacts / "leaks-quality.json").read_text())[0]
        self.assertEqual(worst["location"], {"path": "inventory.cpp", "lines": {"begin": 32}})
        self.set_leak(False)
        self.check(self.gitlab(), True, "6 reports. Causes: 3 accepted.")
