"""Runs the jobs of a CI template on this machine, one after the other.

The shell steps are the template's own. The service's part is imitated: expressions, conditions,
artifacts, and a cache that always holds the leakgate under test.
"""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from consumer import run
from paths import ROOT

ACTION = ROOT / "ci/action"


def load(path: Path) -> Any:
    return yaml.safe_load(path.read_text())


@dataclass
class Job:
    workspace: Path
    variables: dict[str, str]
    passed: bool = True
    log: str = ""
    context: dict[str, str] = field(default_factory=dict)

    def shell(self, script: str, **variables: str) -> bool:
        result = run("bash", "-eo", "pipefail", "-c", script, cwd=self.workspace,
                     **{**self.variables, **variables})
        self.log += result.stdout
        return result.returncode == 0


class Pipeline:
    def __init__(self, project: Path, prefix: Path, folder: Path) -> None:
        self.project = project
        self.prefix = prefix
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.runner = folder / type(self).__name__
        self.artifacts = self.folder / "artifacts"
        self.artifacts.mkdir()
        self.jobs: dict[str, Job] = {}
        # The packages are installed already.
        (self.folder / "apt-get").symlink_to(shutil.which("true") or "")

    def start(self, name: str) -> Job:
        """Of earlier jobs only the compiler's output is left, to save time."""
        workspace = self.runner / "workspace"
        shutil.rmtree(workspace / "build/leakgate-reports", ignore_errors=True)
        for path in [*self.runner.glob("*"), *workspace.glob("*")]:
            if path.is_file():
                path.unlink()
            elif path not in (workspace, workspace / "build"):
                shutil.rmtree(path)
        shutil.copytree(self.project, workspace, dirs_exist_ok=True)
        self.jobs[name] = Job(workspace, {"PATH": f"{self.folder}:{os.environ['PATH']}"})
        return self.jobs[name]


class GitHub(Pipeline):
    def run(self, workflow: Any) -> None:
        for name, definition in workflow["jobs"].items():
            if "needs" in definition and definition.get("if") != "${{ always() }}":
                if not all(job.passed for job in self.jobs.values()):
                    continue
            shards = definition.get("strategy", {}).get("matrix", {}).get("shard", [""])
            for shard in shards:
                job = self.start(f"{name}{shard}")
                temp = self.runner
                job.variables.update(
                    RUNNER_TEMP=str(temp), GITHUB_WORKSPACE=str(job.workspace),
                    GITHUB_ACTION_PATH=str(ACTION))
                for file in ("ENV", "PATH", "OUTPUT", "STEP_SUMMARY"):
                    (temp / file).touch()
                    job.variables[f"GITHUB_{file}"] = str(temp / file)
                job.context = {"matrix.shard": str(shard), "strategy.job-total": str(len(shards)),
                               "runner.temp": str(temp)}
                self.run_steps(job, definition["steps"])

    def run_steps(self, job: Job, steps: Any) -> None:
        for step in steps:
            if not self.holds(job, step.get("if", "")):
                continue
            if "uses" in step:
                self.use(job, step["uses"].split("@")[0], self.expand(job, step.get("with", {})))
                continue
            job.passed &= job.shell(step["run"], **self.expand(job, step.get("env", {})))
            temp = self.runner
            for line in (temp / "ENV").read_text().splitlines():
                job.variables.update([(line.split("=")[0], line.split("=", 1)[1])])
            for line in (temp / "PATH").read_text().splitlines():
                job.variables["PATH"] = f"{line}:{job.variables['PATH']}"
            for line in (temp / "OUTPUT").read_text().splitlines():
                key, value = line.split("=", 1)
                job.context.setdefault(f"steps.{step.get('id')}.outputs.{key}", value)

    def use(self, job: Job, action: str, inputs: dict[str, str]) -> None:
        if action == "OWNER/leakgate/ci/action":
            definition = load(ACTION / "action.yml")
            assert inputs.keys() <= definition["inputs"].keys(), inputs
            for name, declared in definition["inputs"].items():
                job.context[f"inputs.{name}"] = inputs.get(name, declared["default"])
            self.run_steps(job, definition["runs"]["steps"])
        elif action == "actions/cache/restore":
            shutil.copytree(self.prefix, inputs["path"])
            job.context["steps.cache.outputs.cache-hit"] = "true"
        elif action == "actions/upload-artifact":
            self.keep(job.workspace / inputs["path"], inputs["name"])
        elif action == "github/codeql-action/upload-sarif":
            self.keep(Path(inputs["sarif_file"]), "code-scanning")
        elif action == "actions/download-artifact":
            for artifact in self.artifacts.glob(inputs["pattern"]):
                shutil.copytree(artifact, job.workspace / inputs["path"] / artifact.name)
        else:
            assert action == "actions/checkout", action

    def keep(self, path: Path, name: str) -> None:
        if path.is_dir():
            shutil.copytree(path, self.artifacts / name)
        elif path.exists():
            shutil.copy(path, self.artifacts / name)

    @staticmethod
    def expand(job: Job, values: dict[str, Any]) -> dict[str, str]:
        def look_up(found: re.Match[str]) -> str:
            return job.context[found[1]]

        return {name: re.sub(r"\$\{\{ (\S+) }}", look_up, str(value))
                for name, value in values.items()}

    @staticmethod
    def holds(job: Job, condition: str) -> bool:
        def term_holds(term: str) -> bool:
            if found := re.fullmatch(r"contains\((\S+), '(\w+)'\)", term):
                return found[2] in job.context[found[1]]
            name, operator, text = term.split()
            return (job.context.get(name) == text.strip("'")) == (operator == "==")

        terms = set(filter(None, condition.strip("${} ").split(" && ")))
        return ((job.passed or "!cancelled()" in terms)
                and all(map(term_holds, terms - {"!cancelled()"})))


class GitLab(Pipeline):
    def run(self, config: Any) -> None:
        for stage in config["stages"]:
            earlier_passed = all(job.passed for job in self.jobs.values())
            inherited = shutil.copytree(self.artifacts, self.folder / f"before {stage}")
            for name, definition in config.items():
                if not isinstance(definition, dict) or definition.get("stage") != stage:
                    continue
                if not earlier_passed and definition.get("when") != "always":
                    continue
                total = definition.get("parallel", 1)
                for index in range(1, total + 1):
                    job = self.start(f"{name}{index}" if total > 1 else name)
                    job.variables.update(
                        config["variables"], CI_NODE_INDEX=str(index), CI_NODE_TOTAL=str(total))
                    shutil.copytree(inherited, job.workspace, dirs_exist_ok=True)
                    self.run_job(job, definition)

    def run_job(self, job: Job, definition: Any) -> None:
        for path in definition.get("cache", {}).get("paths", []):
            shutil.copytree(self.prefix, job.workspace / path)
        script = definition.get("before_script", []) + definition["script"]
        job.passed = job.shell("\n".join(script))
        job.shell("\n".join(definition.get("after_script", [])))
        artifacts = definition["artifacts"]
        if not job.passed and artifacts.get("when") != "always":
            return
        for path in [*artifacts["paths"], *artifacts.get("reports", {}).values()]:
            if (job.workspace / path).is_dir():
                shutil.copytree(job.workspace / path, self.artifacts / path, dirs_exist_ok=True)
            else:
                shutil.copy(job.workspace / path, self.artifacts)
