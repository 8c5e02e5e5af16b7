"""The HTML report, clicked through in Chromium."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from workspace import HOSTILE, Workspace, body, finding, scope


def installed(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise RuntimeError(f"{names[0]} is not installed")


class PageTest(Workspace):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        options: Any = webdriver.ChromeOptions
        options = options()
        options.binary_location = installed("chromium", "chromium-browser", "google-chrome")
        for flag in ("headless", "disable-gpu", "disable-quic", "disable-background-networking",
                     "disable-component-update", "disable-sync", "no-first-run",
                     "disable-dev-shm-usage", "window-size=1200,1000"):
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(installed("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])
        self.assertEqual(self.find("[src], link:not([href^='data:']), a"), [])

    def open(self, *arguments: str) -> None:
        self.leakgate(*arguments, "-o", "page.html")
        self.browser.get((self.root / "page.html").as_uri())

    def find(self, selector: str) -> Any:
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        return [element.text for element in self.find(selector) if element.is_displayed()]

    def labelled(self, selector: str, text: str) -> Any:
        return next(element for element in self.find(selector) if text in element.text)

    def search(self, text: str) -> None:
        self.find("#search")[0].clear()
        self.find("#search")[0].send_keys(text)

    def test_a_run_opens_on_its_verdict_and_then_its_findings(self) -> None:
        self.open("report", *self.run_with_an_old_and_a_new_leak())
        self.assertEqual(self.texts("h1.bad"), ["The gate fails. Causes: 1 new."])
        tops = [self.find(part)[0].location["y"] for part in ("h1", "#list", "#flame")]
        self.assertEqual(tops, sorted(tops))
        reports = self.run_with_an_old_and_a_new_leak()[0]
        self.leakgate("baseline", reports, "-o", "all.json")
        self.open("report", reports, "--baseline", "all.json")
        self.assertEqual(self.texts("h1.good"),
                         ["The gate passes: no finding is new or over its cap."])

    def test_causes_new_against_accepted_with_their_source(self) -> None:
        self.open("report", *self.run_with_an_old_and_a_new_leak())
        self.assertEqual(self.texts("#list .badge"), ["new", "accepted"])
        self.assertEqual(self.texts(".source .here"), ["int line_30;"])
        self.labelled("summary", "Encrypt").click()
        self.labelled("button.frame", "Cipher_Long_Test").click()
        self.assertEqual(self.texts(".source .here"),
                         ["int line_30;", "int line_14;", "int line_5;"])
        self.labelled("#statuses button", "accepted").click()
        self.assertEqual(self.texts("#list .name"), ["Encrypt"])
        self.assertIn("Retired", self.texts("#fixed")[0])

    def test_tests_and_search(self) -> None:
        self.open("report", *self.run_with_an_old_and_a_new_leak())
        self.search("cipher.CPP")
        self.assertEqual(self.texts("#list .name"), ["Encrypt"])
        self.assertEqual(set(self.texts(".flame-node.match")), {"Encrypt"})
        self.search("Parser.")
        self.find("#by-test")[0].click()
        self.assertEqual(self.texts("#list .badge"), ["fails", "unchecked"])
        self.labelled("summary", "Parser.Reads").click()
        self.assertEqual(self.texts(".source .here"), ["int line_30;"])
        self.search("Cipher.Short")
        self.labelled("summary", "Cipher.Short").click()
        self.assertIn("Cipher_Short_Test", self.texts(".frame")[1])
        self.search("nothing like it")
        self.assertEqual(self.texts("#list"), ["No match."])

    def test_the_flame_graph_of_a_dump_zooms(self) -> None:
        self.open("report", self.named_dump(
            "dump.txt", (600, ["big", "main"]), (200, ["leaf", "small", "main"])))
        whole = self.labelled(".flame-node", "main").size["width"]
        self.assertAlmostEqual(self.labelled(".flame-node", "leaf").size["width"], whole / 4,
                               delta=2)
        self.labelled(".flame-node", "small").click()
        self.assertEqual(self.texts(".flame-node"), ["all", "main", "small", "leaf"])
        self.assertEqual(self.labelled(".flame-node", "leaf").size["width"], whole)
        self.find("#reset-zoom")[0].click()
        self.labelled("option", "Blocks").click()
        self.assertAlmostEqual(self.labelled(".flame-node", "big").size["width"], whole / 2,
                               delta=2)
        self.find("#inverted")[0].click()
        self.assertEqual(self.texts(".flame-node")[:3], ["all", "big", "leaf"])

    def test_a_difference_shows_both_directions(self) -> None:
        self.open("diff", self.named_dump("old.txt", (500, ["shrinks", "main"])),
                  self.named_dump("new.txt", (500, ["grows", "main"])))
        grows, shrinks = (self.labelled(".flame-node", name) for name in ("grows", "shrinks"))
        self.assertEqual(grows.get_attribute("title"), "grows: +500 bytes (50.0%)")
        self.assertEqual(shrinks.get_attribute("title"), "shrinks: -500 bytes (50.0%)")
        self.assertNotEqual(grows.value_of_css_property("background-color"),
                            shrinks.value_of_css_property("background-color"))
        self.assertEqual(self.texts("#list .badge"), ["new", "fixed"])

    def test_a_huge_dump_keeps_its_total_and_is_listed_in_pages(self) -> None:
        self.open("report", self.mapped_dump("a.heap", 0x10000, *(
            (100, 100, [number % 200, 0x1000 + number // 200]) for number in range(20500))))
        self.assertIn("all: 2,050,000 bytes", self.texts("#flame-caption")[0])
        self.find("#list > .more")[0].click()
        self.assertEqual(len(self.find("#list > .card")), 200)

    def test_hostile_names_and_source_stay_text(self) -> None:
        markup = "<!--<script></script><img src=x>"
        self.write("src/cipher.cpp", markup)
        self.write("secrets.txt", "password")
        leak = finding(8, 1, f"f{HOSTILE}@src/cipher.cpp:1", "g()@secrets.txt:1", body("A.B"))
        self.open("report", self.report("run.json", scope(HOSTILE, leak), state="running",
                                        running=HOSTILE))
        self.assertEqual(self.texts(".source .here"), [markup])
        for selector in ("#list .name", "#list li", "#messages", "#flame"):
            self.assertIn("<img src=x onerror=alert(1)>", self.texts(selector)[0])
        self.assertNotIn("password", self.browser.page_source)
