"""The walk of docs/growing-service.md: from "it grows" to the line, for each of the leaks."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from jdks import all_jdks, jcmd
from paths import LEAKGATE, ROOT
from scratch_folder import FolderTest

EXAMPLE = ROOT / "examples/growing_service"
FAULTS = ("none", "heap", "classes", "threads", "buffers", "jni")


def line_of(file: str, text: str) -> int:
    lines = (EXAMPLE / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def await_requests(service: subprocess.Popen[str], count: int) -> None:
    assert service.stdout
    while (line := service.stdout.readline()) != f"Served {count}\n":
        assert line, "the service ended"


class Walk:
    """Watches the service from its 200th request on, and then does what the advice says."""

    def __init__(self, command: list[str], folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
            try:
                self.follow(service)
            finally:
                service.terminate()

    def follow(self, service: subprocess.Popen[str]) -> None:
        self.pid = service.pid
        await_requests(service, 200)
        command = [LEAKGATE, "watch", "--pid", str(self.pid), "--interval", "0.1", "-f", "json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
            await_requests(service, 1400)
            watch.send_signal(signal.SIGINT)
            process = json.loads(watch.communicate()[0])["processes"][0]
        self.status = watch.returncode
        self.verdicts = {name: metric["verdict"] for name, metric in process["metrics"].items()}
        self.growing = [name for name, metric in process["metrics"].items() if metric["grows"]]
        self.advice = "\n".join(process["advice"])
        if f"jcmd {self.pid} Thread.print" in self.advice:
            self.threads = jcmd(all_jdks()[0], self.pid, "Thread.print")
        if f"jcmd {self.pid} GC.heap_dump" in self.advice:
            for name in "1.hprof", "2.hprof":
                jcmd(all_jdks()[0], self.pid, "GC.heap_dump", str(self.folder / name))
                if name == "1.hprof":
                    await_requests(service, 2000)


class GrowingService(FolderTest):
    java: list[str]
    walks: dict[str, Walk]

    @classmethod
    def setUpClass(cls) -> None:
        build = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, build)
        cmake = os.environ.get("CMAKE", "cmake")
        subprocess.run([cmake, "-S", EXAMPLE, "-B", build], check=True)
        subprocess.run([cmake, "--build", build], check=True)
        cls.java = [str(all_jdks()[0] / "bin/java"), "-Xmx256m", "-Xmn16m",
                    f"-Djava.library.path={build}", "-cp", f"{build}/service.jar", "Service"]
        with ThreadPoolExecutor(len(FAULTS)) as pool:
            walks = pool.map(lambda fault: Walk([*cls.java, fault], build / fault), FAULTS)
            cls.walks = dict(zip(FAULTS, walks))

    def walk(self, fault: str, *growing: str) -> Walk:
        walk = self.walks[fault]
        self.assertEqual((walk.growing, walk.status), (list(growing), len(growing)), walk.verdicts)
        return walk

    def first_path(self, walk: Walk) -> list[str]:
        groups: Any = self.json("diff", walk.folder / "1.hprof", walk.folder / "2.hprof")["groups"]
        return [frame["function"] for frame in groups[0]["frames"]]

    def test_the_healthy_service_passes_with_every_part_judged(self) -> None:
        verdicts = self.walk("none").verdicts
        self.assertFalse({"too_short", "uncollected"} & set(verdicts.values()), verdicts)

    def test_a_leak_of_objects_leads_to_the_field(self) -> None:
        path = self.first_path(self.walk("heap", "java_heap"))
        self.assertEqual((path[0], path[-1]), ("Service$Listener", "static Service.LISTENERS"))

    def test_a_leak_of_class_loaders_leads_to_the_field(self) -> None:
        self.assertEqual(self.first_path(self.walk("classes", "classes"))[-1],
                         "static Service.PLUGINS")

    def test_a_leak_of_direct_buffers_leads_to_the_field(self) -> None:
        path = self.first_path(self.walk("buffers", "buffers"))
        self.assertEqual((path[0], path[-1]),
                         ("java.nio.DirectByteBuffer", "static Service.UPLOADS"))

    def test_a_leak_of_threads_leads_to_the_line(self) -> None:
        place = f"Service.work(Service.java:{line_of('Service.java', 'LockSupport.park')})"
        self.assertGreater(self.walk("threads", "threads").threads.count(place), 50)

    def test_a_leak_in_jni_code_leads_to_the_line(self) -> None:
        self.assertIn("leakgate attach --pid", self.walk("jni", "native").advice)
        command = [LEAKGATE, "run", "--snapshots", "heap", "--snapshot-seconds", "0.5", "--",
                   *self.java, "jni"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as run:
            try:
                await_requests(run, 200)
                earlier = len(list(self.folder.glob("heap/*.heap")))
                await_requests(run, 800)
            finally:
                run.terminate()
        snapshots = sorted(self.folder.glob("heap/*.heap"))
        frame = self.json("diff", snapshots[earlier], snapshots[-1])["groups"][0]["frames"][0]
        self.assertEqual((Path(frame["file"]).name, frame["line"]),
                         ("checksum.cpp", line_of("checksum.cpp", "new jbyte")))

    def test_a_heap_that_zgc_has_not_collected_gets_no_all_clear(self) -> None:
        command = [self.java[0], "-XX:+UseZGC", "-Xmx4g", "-XX:-ZProactive", *self.java[3:], "heap"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
            try:
                await_requests(service, 200)
                process = self.json("watch", "--pid", str(service.pid), "--duration", "2",
                                    "--fail-on", "none")["processes"][0]
            finally:
                service.terminate()
        self.assertEqual(process["metrics"]["java_heap"]["verdict"], "uncollected")

    def test_a_jvm_without_counters_is_judged_by_its_totals_and_says_why(self) -> None:
        command = [self.java[0], "-XX:-UsePerfData", *self.java[1:]]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
            try:
                await_requests(service, 200)
                process = self.json("watch", "--pid", str(service.pid), "--duration", "2",
                                    "--fail-on", "none")["processes"][0]
            finally:
                service.terminate()
        self.assertNotIn("java_heap", process["metrics"])
        self.assertNotEqual(process["metrics"]["private"]["verdict"], "split")
        self.assertIn("no hsperfdata", process["advice"][0])


if __name__ == "__main__":
    unittest.main()
