"""Real builds of shapes_test.cpp, against a baseline and against Valgrind's suppressions."""

import re
from pathlib import Path

from consumer import ConsumerTest, run, succeed
from reports import accepted, leakgate

SOURCE = Path(__file__).parent / "shapes_test.cpp"
BUILDS = (("g++", "-O0"), ("g++", "-O2"), ("clang++", "-O0"), ("clang++", "-O2"))


class Shapes(ConsumerTest):
    builds: list[Path]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        prefix = cls.install()
        main = cls.folder / "main.o"
        include = f"-I{prefix}/include"
        succeed("g++", "-c", include, prefix / "share/leakgate/gtest_main.cpp", "-o", main)
        cls.builds = []
        for index, (compiler, level) in enumerate(BUILDS):
            folder = cls.folder / f"{compiler}{level}"
            folder.mkdir()
            (folder / SOURCE.name).write_text("\n" * index + SOURCE.read_text())
            succeed(compiler, "-std=c++17", "-g", level, "-c", SOURCE.name, "-o", "a.o", cwd=folder)
            succeed(compiler, "a.o", main, f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib",
                    "-lleakgate", "-lgtest", "-pthread", cwd=folder)
            cls.builds.append(folder)

    def test_the_rules_that_valgrind_writes_suppress_the_same_leaks(self) -> None:
        folder = self.builds[BUILDS.index(("g++", "-O2"))]
        succeed("g++", "a.o", "-lgtest_main", "-lgtest", "-pthread", "-o", "plain", cwd=folder)
        output = succeed("valgrind", "--leak-check=full", "--gen-suppressions=all",
                         folder / "plain")
        rules = folder / "valgrind.supp"
        rules.write_text("\n".join(re.findall(r"^\{$.*?^\}$", output, re.MULTILINE | re.DOTALL)))
        self.assertEqual(run(folder / "a.out").returncode, 1)
        succeed(folder / "a.out", f"--leakgate_suppressions={rules}")

    def test_fingerprints_survive_compilers_optimisation_folders_and_moved_lines(self) -> None:
        baselines = []
        for folder in self.builds:
            run(folder / "a.out", f"--leakgate_output={folder}/reports")
            result = leakgate("baseline", folder / "reports", "-o", folder / "leaks.json")
            self.assertEqual(result.returncode, 0, result.stdout)
            baselines.append(folder / "leaks.json")

        self.maxDiff = None
        tests = {cause: {test.removesuffix("@a.out") for test in caps}
                 for cause, caps in accepted(baselines[0]).items()}
        self.assertEqual(tests, {
            "shapes::Shape_Direct_Test::TestBody": {"Shape.Direct"},
            "shapes::FileLocal": {"Shape.FileLocal", "Shape.FileLocalFromALambda"},
            "shapes::Xmalloc < shapes::Parse": {"Shape.Wrapper"},
            "shapes::Xmalloc < shapes::Print": {"Shape.SameWrapper"},
            "shapes::Pool::Pool": {"Shape.Templates"},
            "shapes::Pool::operator<<": {"Shape.Templates"},
            "shapes::WithLambda::{lambda} < shapes::WithLambda": {"Shape.Lambda"},
            "shapes::Recurse": {"Shape.Recursion"},
            "shapes::OnThread": {"Shape.Thread"},
            "shapes::Fixture::SetUp": {"Fixture.First", "Fixture.Second"}})
        for baseline in baselines[1:]:
            with self.subTest(baseline.parent.name):
                self.assertEqual(accepted(baseline), accepted(baselines[0]))
                succeed(baseline.parent / "a.out", f"--leakgate_baseline={baselines[0]}",
                        "--gtest_shuffle", "--gtest_repeat=2")
