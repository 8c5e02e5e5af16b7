"""Each format, read back by a parser that is not ours."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

from workspace import HOSTILE, Json, Workspace, body, encrypt, finding, scope

SPELLED_OUT = HOSTILE.replace("\n", "\\n").replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")


class Rendering(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.text = ""
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: Json) -> None:
        self.tags.append(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


class FormatTest(Workspace):
    def show(self, form: str, *arguments: str) -> str:
        return self.leakgate("report", *arguments, "--format", form)

    def render(self, markdown: str) -> Rendering:
        return Rendering(self.tool("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink",
                                   "-e", "strikethrough", text=markdown))

    def pprof(self, *options: str) -> str:
        return self.tool("go", "tool", "pprof", "-symbolize=none", *options, "out.pb.gz")


class OldAndNewLeakTest(FormatTest):
    def setUp(self) -> None:
        super().setUp()
        self.inputs = self.run_with_an_old_and_a_new_leak()

    def test_the_explanation_reaches_every_report(self) -> None:
        place = {"function": "Discard()", "file": "/builds/app/src/parser.cpp", "line": 33}
        leak = finding(8, 1, "Receive()@src/cipher.cpp:14", explanation={
            "source": "return new Packet;", "advice": "Free it.\nOr own it.",
            "clues": [{"description": "Last held in a block freed", "frames": [place]}]})
        report = self.report("explained.json", scope("Net.Drops", leak))
        for name in ("text", "markdown", "html", "junit", "sarif"):
            shown = self.show(name, report)
            for part in ("return new Packet;", "freed in Discard, src/parser.cpp:33", "Or own it."):
                self.assertIn(part, shown.replace("\\/", "/"), name)
        [result] = json.loads(self.show("sarif", report))["runs"][0]["results"]
        [related] = result["relatedLocations"]
        self.assertEqual(related["physicalLocation"]["artifactLocation"]["uri"], "src/parser.cpp")
        self.assertEqual(related["physicalLocation"]["region"]["startLine"], 33)
        [clue] = json.loads(self.show("json", report))["groups"][0]["explanation"]["clues"]
        self.assertEqual(clue["frames"][0]["line"], 33)

    def test_json_has_one_group_for_each_cause_largest_first(self) -> None:
        report = self.json_of("report", *self.inputs)
        self.assertEqual(report["totals"], {"bytes": 7200, "blocks": 8})
        self.assertEqual(
            [(group["kind"], group["status"], group["bytes"], group["blocks"], group["tests"])
             for group in report["groups"]],
            [("lost", "accepted", 7168, 7, ["Cipher.Long", "Cipher.Short"]),
             ("lost", "new", 32, 1, ["Parser.Reads"])])
        self.assertEqual(report["groups"][0]["frames"][0], {
            "function": "Encrypt(char const*)", "file": "/builds/app/src/cipher.cpp", "line": 14,
            "module": "/builds/app/app_test", "offset": 224})
        self.assertIn(report["groups"][0]["fingerprint"], (self.root / "leaks.json").read_text())
        self.assertEqual(report["run"]["fixed"][0]["functions"], ["Retired"])

    def test_text_puts_what_fails_first(self) -> None:
        self.assertRegex(self.show("text", *self.inputs),
                         r"(?s)^2 findings of 7,200 bytes in 8 blocks: 1 new, 1 accepted\..*"
                         r"new: 32 bytes in 1 block lost in Parser::Read, from malloc.*"
                         r" src/parser.cpp:30.*--gtest_filter=Parser.Reads.*accepted: 7,168")

    def test_markdown_is_a_table_and_the_new_stack(self) -> None:
        page = self.render(self.show("markdown", *self.inputs))
        self.assertEqual((page.tags.count("tr"), page.tags.count("details")), (3, 1))
        self.assertRegex(page.text, r"Parser::Read\(int\) +src/parser.cpp:30")

    def test_junit_fails_only_the_test_with_the_new_leak(self) -> None:
        root = ElementTree.fromstring(self.show("junit", *self.inputs))
        self.assertEqual([root.get(name) for name in ("tests", "failures", "skipped")],
                         ["5", "1", "1"])
        [failed] = root.findall(".//testcase[failure]")
        self.assertEqual(failed.attrib, {"classname": "Parser", "name": "Reads",
                                         "file": "src/parser.cpp", "line": "30"})
        self.assertIn("Cipher_Short_Test", root.findtext(".//*[@name='Short']/system-out", ""))

    def test_sarif_has_relative_paths_and_a_flow_in_calling_order(self) -> None:
        [run] = self.json_of("report", *self.inputs, form="sarif")["runs"]
        new, accepted = run["results"]
        self.assertEqual((new["level"], new["baselineState"]), ("error", "new"))
        self.assertEqual(accepted["suppressions"], [{"kind": "external"}])
        self.assertEqual(new["suppressions"], [])
        self.assertEqual(new["locations"][0]["physicalLocation"], {
            "artifactLocation": {"uri": "src/parser.cpp", "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": 30}})
        flow = new["codeFlows"][0]["threadFlows"][0]["locations"]
        self.assertEqual(flow[-1]["location"], new["locations"][0])
        self.assertEqual(flow[::-1], new["stacks"][0]["frames"])
        self.assertEqual([rule["id"] for rule in run["tool"]["driver"]["rules"]], [new["ruleId"]])

    def test_sarif_places_a_result_whose_frame_has_only_a_name(self) -> None:
        nameless = finding(8, 1, frames=[{"function": "Generated()"}])
        self.report("bare.json", scope("Jit.Runs", nameless))
        [result] = self.json_of("report", "bare.json", form="sarif")["runs"][0]["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "unknown"}})

    def test_a_java_file_is_found_in_its_module(self) -> None:
        def path() -> Json:
            return self.json_of("report", "java.json", form="gitlab")[0]["location"]["path"]

        frame = {"function": "com.shop.Cart.add", "file": "Cart.java", "line": 3,
                 "java": True}
        self.report("java.json", scope("CartTest.adds", finding(8, 1, frames=[frame])))
        for module in ("core/src/main/java/com", "core/target/copy/com", "web/src/main/java/org"):
            self.write(f"{module}/shop/Cart.java", "class Cart {}")
        self.assertEqual(path(), "core/src/main/java/com/shop/Cart.java")
        self.write("fork/src/main/java/com/shop/Cart.java", "class Cart {}")
        self.assertEqual(path(), "com/shop/Cart.java")

    def test_github_annotates_only_the_new_leak(self) -> None:
        self.assertRegex(self.show("github", *self.inputs),
                         r"^::error file=src/parser.cpp,line=30,title=[^:,]+::.*Parser.Reads.*\n\Z")

    def test_gitlab_sees_a_grown_leak_as_another_issue(self) -> None:
        new, accepted = self.json_of("report", *self.inputs, form="gitlab")
        self.assertEqual(new["location"], {"path": "src/parser.cpp", "lines": {"begin": 30}})
        self.assertEqual((new["severity"], accepted["severity"]), ("critical", "info"))
        self.report("grown.json", scope("Cipher.Short", encrypt("Cipher.Short", 2)))
        [grown] = self.json_of("report", "grown.json", "--baseline", "leaks.json", form="gitlab")
        self.assertNotEqual(grown["fingerprint"], accepted["fingerprint"])

    def test_folded_keeps_each_test_s_own_stack(self) -> None:
        self.assertEqual(self.show("folded", *self.inputs).splitlines(), [
            "Cipher_Long_Test::TestBody;Encrypt 6144", "Cipher_Short_Test::TestBody;Encrypt 1024",
            "Parser_Reads_Test::TestBody;Parser::Read 32"])

    def test_a_filter_recounts_a_cause(self) -> None:
        [group] = self.json_of("report", *self.inputs, "--focus", "Short")["groups"]
        self.assertEqual((group["bytes"], group["tests"]), (1024, ["Cipher.Short"]))
        self.assertEqual(group["frames"][1]["function"], "Cipher_Short_Test::TestBody()")


class PlaceTest(FormatTest):
    def test_a_function_that_leaks_on_two_lines_shows_both(self) -> None:
        self.report("run.json", scope("A.B", encrypt("A.B"), finding(
            8, 1, "Encrypt(char const*)@src/cipher.cpp:19", body("A.B"))))
        self.assertRegex(self.show("text", "run.json"),
                         r"(?s)^1 finding.*cipher.cpp:14.*Also allocated at src/cipher.cpp:19")

    def test_the_checkout_is_found_from_a_subfolder(self) -> None:
        self.report("run.json", scope("A.B", encrypt("A.B")))
        self.environment["CI_PROJECT_DIR"] = str(self.root / "elsewhere")
        self.assertIn(b"--source-root",
                      self.run_command("report", "run.json", "-f", "github").stderr)
        self.assertIn("file=src/cipher.cpp,", self.show("github", "run.json", "--source-root", "."))
        del self.environment["CI_PROJECT_DIR"]
        self.write(".git/HEAD", "")
        self.root /= "tests"
        self.assertIn("file=src/cipher.cpp,", self.show("github", "../run.json"))


class LimitTest(FormatTest):
    def test_many_findings_fit_what_github_accepts(self) -> None:
        deep = [f"Level{depth}{'%' * 90}@src/cipher.cpp:{depth + 1}" for depth in range(60)]
        self.report("many.json", scope("A.B", *(
            finding(number + 1, 1, f"Leak{number}()@src/cipher.cpp:9", *deep)
            for number in range(40))))
        commands = self.show("github", "many.json").splitlines()
        self.assertEqual(len(commands), 10)
        self.assertLessEqual(max(map(len, commands)), 4096)
        self.assertIn("31 more findings", commands[-1])
        markdown = self.show("markdown", "many.json")
        self.assertLess(len(markdown), 65536)
        self.assertRegex(markdown, r"Not shown: \d+ more groups")

    def test_a_clean_run_is_valid_in_every_format(self) -> None:
        self.report("clean.json", scope("A.B"))
        self.assertEqual(self.json_of("report", "clean.json")["groups"], [])
        self.assertEqual(self.json_of("report", "clean.json", form="gitlab"), [])
        self.assertEqual(self.json_of("report", "clean.json", form="sarif")["runs"][0]["results"],
                         [])
        self.assertEqual(self.show("github", "clean.json"), "")
        self.assertIn("No findings.", self.render(self.show("markdown", "clean.json")).text)
        self.assertEqual(ElementTree.fromstring(self.show("junit", "clean.json")).get("tests"), "1")
        self.assertIn("<svg", self.tool("dot", "-Tsvg", text=self.show("dot", "clean.json")))

    def test_a_finding_without_a_size_or_a_stack_is_shown(self) -> None:
        self.report("fd.json", scope("A.B", finding(0, 2, kind="fd", frames=[])))
        for form in ("text", "markdown", "junit", "sarif", "github", "gitlab"):
            self.assertIn("2 descriptors", self.show(form, "fd.json"), form)


class DumpTest(FormatTest):
    def test_go_pprof_reads_the_same_figures(self) -> None:
        dump = self.mapped_dump("a.heap", 0x10000, (700, 900, [0x1010, 0x20]), (0, 500, [0x30]),
                                (100, 100, []))
        self.leakgate("report", dump, "-o", "out.pb.gz")
        table = self.pprof("-top", "-unit=B")
        self.assertIn("File: app\n", table)
        self.assertRegex(table, r"(?s)of 800B total.* 700B .*libdb.so\+0x10\n.* 100B .*no stack")
        self.assertIn("of 15 total", self.pprof("-top", "-alloc_objects"))

    def test_the_call_graph_bridges_hidden_functions(self) -> None:
        dump = self.named_dump("dump.txt", (600, ["leaf", "left", "main"]),
                               (400, ["leaf", "right", "leaf", "right", "main"]))
        graph = self.show("dot", dump, "--limit", "3")
        names = dict(re.findall(r'(n\d+) \[label="(\w+)\\nflat', graph))
        edges = re.findall(r'(n\d+) -> (n\d+) \[label=" (\d+) B".*?(dashed)?\];', graph)
        self.assertCountEqual([(names[edge[0]], names[edge[1]], *edge[2:]) for edge in edges], [
            ("main", "left", "600", ""), ("left", "leaf", "600", ""),
            ("main", "leaf", "400", "dashed")])

    def test_invalid_utf8_is_replaced(self) -> None:
        dump = self.named_dump("dump.txt", (8, ["bad\udcff\udcc0\udcafname"]))
        for form in ("text", "json", "markdown", "html", "junit", "sarif", "github", "gitlab",
                     "folded", "dot"):
            self.assertIn("bad\ufffd\ufffd\ufffdname", self.show(form, dump), form)


class HostileNameTest(FormatTest):
    def setUp(self) -> None:
        super().setUp()
        leak = finding(8, 1, f"f{HOSTILE}@src/{HOSTILE}.cpp:3", body("A.B"), notes=[HOSTILE])
        self.input = self.report("run.json", scope(f"A.{HOSTILE}", leak))

    def test_json_keeps_them_exactly(self) -> None:
        [group] = self.json_of("report", self.input)["groups"]
        self.assertEqual(group["tests"], [f"A.{HOSTILE}"])
        self.assertEqual(group["frames"][0]["function"], f"f{HOSTILE}")
        [result] = self.json_of("report", self.input, form="sarif")["runs"][0]["results"]
        innermost = result["stacks"][0]["frames"][0]["location"]
        uri = innermost["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^file://[\w/.%-]+$")
        self.assertTrue(unquote(uri).endswith(f"{HOSTILE}.cpp"))

    def test_they_cannot_steer_a_terminal_or_start_a_line(self) -> None:
        for text in (self.show("text", self.input), self.leakgate("top", self.input)):
            self.assertIn(f"f{SPELLED_OUT}", text)
            self.assertNotRegex(text, "\x1b|\u202e|\n::")

    def test_markdown_renders_them_as_text(self) -> None:
        page = self.render(self.show("markdown", self.input))
        self.assertEqual(page.tags.count("td"), 6)
        self.assertFalse({"img", "a", "em"} & set(page.tags))
        self.assertIn(f"\nf{SPELLED_OUT}\n", page.text)

    def test_xml_stays_well_formed(self) -> None:
        [case] = ElementTree.fromstring(self.show("junit", self.input)).iter("testcase")
        self.assertEqual(case.get("name"), SPELLED_OUT)

    def test_a_github_command_stays_one_line(self) -> None:
        [command] = self.show("github", self.input).splitlines()
        _, properties, message = command.split("::", 2)
        self.assertEqual(len(properties.split(",")), 3)
        self.assertIn(f"f{SPELLED_OUT}", unquote(message))

    def test_graphs_show_them_as_one_function(self) -> None:
        [line] = self.show("folded", self.input).splitlines()
        self.assertEqual(line.count(";"), 1)
        drawing = self.tool("dot", "-Tsvg", text=self.show("dot", self.input))
        self.assertIn(f"f{SPELLED_OUT}", ElementTree.fromstring(drawing).itertext())
        self.leakgate("report", self.input, "-o", "out.pb.gz")
        self.assertIn("onerror", self.pprof("-top"))
