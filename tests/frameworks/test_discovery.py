"""leakgate_discover_tests for Catch2, doctest and Boost.Test, against an installed leakgate."""

import os
import re

from consumer import ConsumerTest, build, run

CTEST = os.environ.get("CTEST", "ctest")
BODY = "{ void* volatile block = std::malloc(14); block = nullptr; static_cast<void>(block); }"
SOURCES = {
    "catch2": f"""
        #include <leakgate/catch2.hpp>
        TEST_CASE("clean, with a comma") {{}}
        TEST_CASE("leaks") {BODY}""",
    # The header alone adopts the adapter, and the target that is linked too adds no second one.
    "doctest": f"""
        #define DOCTEST_CONFIG_IMPLEMENT
        #include <doctest/doctest.h>
        #include <leakgate/doctest.hpp>
        TEST_CASE("clean, with a comma") {{}}
        TEST_CASE("leaks") {BODY}
        int main(int argc, char** argv) {{
          if (std::getenv("LEAVE_EARLY") != nullptr) return 0;
          leakgate::Options options;
          if (std::getenv("BE_TOLERANT") != nullptr) options.threshold = 14;
          leakgate::Configure(options);
          return doctest::Context(argc, argv).run();
        }}""",
    "boost_test": f"""
        #define BOOST_TEST_MODULE example
        #include <boost/test/unit_test.hpp>
        BOOST_AUTO_TEST_SUITE(outer)
        BOOST_AUTO_TEST_CASE(clean, *boost::unit_test::description("a: b*")) {{}}
        BOOST_AUTO_TEST_CASE(off, *boost::unit_test::disabled()) {{}}
        BOOST_AUTO_TEST_SUITE_END()
        BOOST_AUTO_TEST_CASE(leaks) {BODY}""",
}
PROJECT = """
    cmake_minimum_required(VERSION 3.20)
    project(consumer CXX)
    enable_testing()
    find_package(leakgate CONFIG REQUIRED)
    find_package(Catch2 CONFIG REQUIRED)
    find_package(doctest CONFIG REQUIRED)
    find_package(Boost CONFIG REQUIRED COMPONENTS unit_test_framework)
    set(catch2 Catch2::Catch2WithMain)
    set(doctest doctest::doctest)
    set(boost_test Boost::unit_test_framework)
    foreach(name catch2 doctest boost_test)
      add_library(${name}_support INTERFACE)
      target_link_libraries(${name}_support INTERFACE leakgate::${name} ${${name}})
      add_executable(${name}_program ${name}.cpp)
      target_link_libraries(${name}_program PRIVATE ${name}_support)
      leakgate_discover_tests(${name}_program TEST_PREFIX ${name}.)
    endforeach()"""


class Discovery(ConsumerTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        prefix = cls.install()
        for name, text in SOURCES.items():
            (cls.folder / f"{name}.cpp").write_text(text)
        (cls.folder / "CMakeLists.txt").write_text(PROJECT)
        build(cls.folder, f"-DCMAKE_PREFIX_PATH={prefix}")

    def ctest(self, *arguments: str, **environment: str) -> tuple[dict[str, str], str]:
        output = run(CTEST, "--output-on-failure", *arguments, cwd=self.folder / "build",
                     **environment).stdout
        return dict(re.findall(r"Test +#\d+: (.+?) \.+[ *]*(\w+)", output)), output

    def test_each_test_is_found_and_the_gate_fails(self) -> None:
        verdicts, output = self.ctest()
        expected = {"catch2.clean, with a comma": "Passed", "boost_test.outer/clean": "Passed",
                    "doctest.clean, with a comma": "Passed"}
        for name in SOURCES:
            expected |= {f"{name}.leaks": "Failed", f"leakgate.clear.{name}_program": "Passed",
                         f"leakgate.gate.{name}_program": "Failed"}
        self.assertEqual(verdicts, expected, output)
        self.assertNotIn("left no report", output)

    def test_the_gate_passes_the_clean_tests(self) -> None:
        verdicts, output = self.ctest("-R", "clean")
        self.assertEqual(list(verdicts.values()), ["Passed"] * 9, output)

    def test_the_gate_misses_a_report(self) -> None:
        verdicts, output = self.ctest("-R", "doctest.leaks", LEAVE_EARLY="1")
        self.assertEqual(verdicts["leakgate.gate.doctest_program"], "Failed", output)
        self.assertIn("CTest ran --test-case=leaks and it left no report", output)

    def test_options_can_be_set_in_code(self) -> None:
        verdicts, output = self.ctest("-R", "doctest.leaks", BE_TOLERANT="1")
        self.assertEqual(list(verdicts.values()), ["Passed"] * 3, output)
