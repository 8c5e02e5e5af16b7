"""The figures of top and diff."""

import random
from collections import Counter

from workspace import Json, Workspace, encrypt, parse, scope


class TopTest(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.dump = self.named_dump(
            "dump.txt", (600, ["grow", "cache1", "main"]), (200, ["walk", "walk", "main"]),
            (100, ["grow", "main"]), (100, ["grow", "main"]))

    def rows(self, *arguments: str) -> list[str]:
        return [" ".join(line.split()) for line in self.leakgate("top", *arguments).splitlines()]

    def figures(self, *arguments: str) -> dict[str, tuple[int, int]]:
        rows = self.json_of("top", *arguments)["rows"]
        return {row["name"]: (row["flat"], row["cum"]) for row in rows}

    def test_the_columns_are_pprof_s(self) -> None:
        self.assertEqual(self.rows(self.dump), [
            "Total: 1000 bytes in use", "flat flat% sum% cum cum% function",
            "800 80.0% 80.0% 800 80.0% grow", "200 20.0% 100.0% 200 20.0% walk",
            "0 0.0% 100.0% 1000 100.0% main", "0 0.0% 100.0% 600 60.0% cache1"])
        self.assertEqual(self.rows(self.dump, "--cum", "-n", "1")[2:],
                         ["0 0.0% 0.0% 1000 100.0% main", "Not shown: 3 more rows."])

    def test_filters_take_whole_stacks_and_ignore_wins(self) -> None:
        self.assertEqual(self.figures(self.dump, "--focus", r"^cache\d$")["main"], (0, 600))
        self.assertEqual(self.figures(self.dump, "--focus", "grow", "--ignore", "cache"),
                         {"grow": (200, 200), "main": (0, 200)})
        self.assertEqual(self.figures(self.dump, "--hide", "grow|walk")["main"], (400, 1000))
        self.assertEqual(self.figures(self.dump, "--focus", "GROW"), {})

    def test_each_measure_by_module(self) -> None:
        dump = self.mapped_dump("a.heap", 0x10000, (700, 900, [0x1010, 0x20]), (0, 500, [0x30]))
        for measure, library, program in [
                ("inuse_space", 700, (0, 700)), ("inuse_objects", 7, (0, 7)),
                ("alloc_space", 900, (500, 1400)), ("alloc_objects", 9, (5, 14))]:
            self.assertEqual(self.figures(dump, "--by", "module", f"--{measure}"),
                             {"/gone/libdb.so": (library, library), "/gone/app": program})

    def test_a_json_log_line_and_wrapped_paths_change_nothing(self) -> None:
        dump = self.mapped_dump("a.heap", 0x10000, (700, 900, [0x1010, 0x20]))
        text = (self.root / dump).read_text().replace(" /gone", "\n/gone")
        self.assertEqual(self.rows(self.write("pasted", '{"msg":"up"}\n' + text)), self.rows(dump))

    def test_a_difference_of_runs_names_only_the_tests_that_changed(self) -> None:
        same = scope("Cipher.Long", encrypt("Cipher.Long"))
        self.report("old.json", same)
        self.report("new.json", same, scope("Cipher.Short", encrypt("Cipher.Short")))
        text = self.leakgate("diff", "old.json", "new.json")
        self.assertIn("In Cipher.Short: +1,024 bytes", text)
        self.assertNotIn("In Cipher.Long", text)

    def test_a_base_that_cancels_the_total_still_has_percentages(self) -> None:
        base = self.named_dump("base.txt", (300, ["grow", "main"]), (700, ["walk", "main"]))
        self.assertEqual(self.rows(self.dump, "--base", base)[2:4],
                         ["+500 50.0% 50.0% +500 50.0% grow", "-500 -50.0% 0.0% -500 -50.0% walk"])

    def test_random_differences_agree_with_a_plain_count(self) -> None:
        generator = random.Random(1)
        for _ in range(20):
            flat: Counter[str] = Counter()
            cum: Counter[str] = Counter()
            for name, sign in (("old.txt", -1), ("new.txt", 1)):
                blocks = [(generator.randint(1, 3), generator.choices("fgh", k=depth))
                          for depth in generator.choices([1, 2, 3], k=12)]
                self.named_dump(name, *blocks)
                for size, stack in blocks:
                    flat[stack[0]] += sign * size
                    cum.update(dict.fromkeys(stack, sign * size))
            self.assertEqual(self.figures("new.txt", "--base", "old.txt"),
                             {name: (flat[name], cum[name]) for name in cum
                              if flat[name] or cum[name]})
            groups = self.json_of("diff", "old.txt", "new.txt")["groups"]
            self.assertEqual(sum(group["bytes"] for group in groups), sum(flat.values()))


class DiffTest(Workspace):
    def changes(self, old: str, new: str) -> list[Json]:
        return [(group["status"], group["bytes"], group["blocks"])
                for group in self.json_of("diff", old, new)["groups"]]

    def test_stacks_pair_up_under_address_randomisation(self) -> None:
        old = self.mapped_dump("old.heap", 0x10000, (100, 100, [0x10]), (500, 500, [0x20]),
                               (300, 300, [0x30]), (100, 100, [0x1010]))
        new = self.mapped_dump("new.heap", 0x7f0000, (100, 100, [0x1010]), (900, 900, [0x10]),
                               (400, 500, [0x20]), (200, 200, [0x40]))
        self.assertEqual(self.changes(old, new), [
            ("grown", 800, 8), ("new", 200, 2), ("shrunk", -100, -1), ("fixed", -300, -3)])
        self.assertEqual(self.json_of("diff", old, new)["totals"],
                         {"bytes": 600, "blocks": 6, "allocated": {"bytes": 700, "blocks": 7}})
        self.assertRegex(self.leakgate("diff", old, new, "--limit", "2"),
                         r"(?s)grown: \+800 bytes.*From 100 bytes.*fixed: -300 bytes.*2 more")
        self.assertEqual(self.changes(new, new), [])
        self.leakgate("diff", old, new, "-o", "out.pb.gz")
        self.assertRegex(self.tool("go", "tool", "pprof", "-top", "-unit=B", "out.pb.gz"),
                         r"-300B .*app\+0x30")

    def test_stacks_pair_up_by_name_after_a_rebuild(self) -> None:
        old = self.named_dump("old.txt", (8, ["f", "main"]), (8, ["??", "main"]))
        new = self.named_dump("new.txt", (24, ["f", "main"]), (8, ["??", "main"]), base=0x5000)
        self.assertEqual(self.changes(old, new),
                         [("grown", 16, 0), ("new", 8, 1), ("fixed", -8, -1)])

    def test_causes_pair_up_by_fingerprint(self) -> None:
        old = self.report("old.json", scope("A.B", encrypt("A.B")), scope("A.C", parse("A.C")))
        new = self.report("new.json", scope("A.B", encrypt("A.B")), scope("A.D", encrypt("A.D")))
        self.assertEqual(self.changes(old, new), [("grown", 1024, 1), ("fixed", -32, -1)])
        self.assertIn(b"did not check 1 test of the old one, such as A.C",
                      self.run_command("diff", old, new).stderr)
        for form in ("text", "markdown", "html", "junit", "sarif", "github", "gitlab", "folded",
                     "dot"):
            self.assertIn("Encrypt", self.leakgate("diff", old, new, "--format", form), form)

    def test_adding_snapshots_of_one_process_draws_a_warning(self) -> None:
        for name in ("app.0001.heap", "app.0002.heap", "other.0001.heap"):
            self.mapped_dump(name, 0x10000, (100, 100, [0x10]))
        self.assertIn(b"snapshots of one process",
                      self.run_command("report", "app.0001.heap", "app.0002.heap").stderr)
        report = self.json_of("report", "app.0001.heap", "other.0001.heap")
        self.assertEqual([group["bytes"] for group in report["groups"]], [200])
        self.assertEqual(report["warnings"], [])
