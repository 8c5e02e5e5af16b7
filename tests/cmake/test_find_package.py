"""Projects that call find_package(leakgate), the examples among them."""

import re

from consumer import (GOOGLETEST_SOURCE, InstalledTest, failed_tests, run, succeed,
                      write_project)
from paths import ROOT


class Examples(InstalledTest):
    def test_quick_start(self) -> None:
        self.assert_catches_the_leak(self.build_example("quick_start") / "cipher_test")

    def test_out_of_memory(self) -> None:
        result = run(self.build_example("out_of_memory") / "contact_test")
        self.assertEqual(failed_tests(result), {"Contact.IsFreedWhenMemoryRunsOut"}, result.stdout)
        self.assertRegex(result.stdout,
                         r"(?s)contact_test.cpp:13.*made to fail.*contact_test.cpp:15")

    def test_growth(self) -> None:
        program = self.build_example("growth") / "router_test"
        once = run(program)
        self.assertEqual(failed_tests(once), {"Router.ServesForEver"}, once.stdout)
        repeated = run(program, "--gtest_repeat=3", "--leakgate_fail_on=lost,growing",
                       "--gtest_filter=-*ForEver")
        self.assertEqual(failed_tests(repeated), {"Router.ServesAPage"}, repeated.stdout)
        for result in (once, repeated):
            self.assertIn("Held by the global Router::Instance()::router", result.stdout)
            self.assertIn("router.cpp:13", result.stdout)

    def test_fixtures(self) -> None:
        tree = self.build_example("fixtures")
        succeed("ctest", "--output-on-failure", "--no-tests=error", cwd=tree)

        source = self.project / "session_test.cpp"
        source.write_text(re.sub(r"leakgate::\w+\(\w+\);", "", source.read_text()))
        without_allowances = run(self.build() / "session_test")
        self.assertEqual(
            failed_tests(without_allowances),
            {"SessionTest.Opens", "Codecs.Load", "Banner.IsLeftForTheProcessToReclaim"})


class Package(InstalledTest):
    def test_layout(self) -> None:
        for name in ("lib/libleakgate.so", "include/leakgate/gtest.hpp",
                     "lib/cmake/leakgate/leakgateConfig.cmake", "lib/pkgconfig/leakgate.pc"):
            self.assertTrue((self.prefix / name).is_file(), name)
        for file in self.prefix.glob("lib/cmake/leakgate/*"):
            self.assertNotIn(str(ROOT), file.read_text(), file)

    def test_hooks_off_runs_under_address_sanitizer(self) -> None:
        tree = self.build_example(
            "quick_start", "-DLEAKGATE_HOOKS=OFF", "-DCMAKE_CXX_FLAGS=-fsanitize=address")
        self.assert_says_checking_is_off(tree / "cipher_test", ASAN_OPTIONS="detect_leaks=0")
        self.assertNotIn("libleakgate", succeed("readelf", "--dynamic", tree / "cipher_test"))

    def test_both_spellings_of_a_flag_leave_argv_without_hooks(self) -> None:
        self.project.mkdir()
        source, program = self.project / "main.cpp", self.project / "count_arguments"
        source.write_text("""
            #include <leakgate/gtest.hpp>
            int main(int argc, char** argv) { leakgate::Install(&argc, argv); return argc; }""")
        succeed("c++", "-DLEAKGATE_NO_HOOKS", f"-I{self.prefix}/include", source, "-lgtest",
                "-o", program)
        result = run(program, "--leakgate_depth=9", "input", "--leakgate-depth=9", "--leakgates")
        self.assertEqual(result.returncode, 3, result.stdout)

    def test_a_static_program_fails_and_says_why(self) -> None:
        tree = self.build_example("quick_start", "-DCMAKE_EXE_LINKER_FLAGS=-static")
        result = run(tree / "cipher_test")
        self.assertGreater(result.returncode, 0, result.stdout)
        self.assertRegex(result.stdout, r"(?s)leakgate.*static")

    def test_found_twice_in_subfolders_with_no_call_for_googletest(self) -> None:
        write_project(self.project, "add_subdirectory(product)\nadd_subdirectory(tests)")
        files = {
            "product/CMakeLists.txt": """
                find_package(leakgate 0.1 CONFIG REQUIRED)
                add_executable(product main.cpp)
                target_link_libraries(product PRIVATE leakgate::annotations)""",
            "product/main.cpp": """
                #include <leakgate/annotations.hpp>
                int main() { leakgate::ScopedIgnore ignore; leakgate::IgnoreObject(new int); }""",
            "tests/CMakeLists.txt": """
                find_package(leakgate CONFIG REQUIRED)
                add_library(shared_main STATIC main.cpp)
                target_link_libraries(shared_main PRIVATE leakgate::gtest_auto)
                add_executable(cipher_test ${sources})
                target_link_libraries(cipher_test PRIVATE shared_main)""",
            "tests/main.cpp": """
                #include <gtest/gtest.h>
                int main(int argc, char** argv) {
                  testing::InitGoogleTest(&argc, argv);
                  return RUN_ALL_TESTS();
                }""",
        }
        for name, text in files.items():
            (self.project / name).parent.mkdir(exist_ok=True)
            (self.project / name).write_text(text)
        tree = self.build()
        self.assert_catches_the_leak(tree / "tests/cipher_test")
        succeed(tree / "product/product")
        self.assertNotIn("libleakgate", succeed("readelf", "--dynamic", tree / "product/product"))

    def test_the_adapter_is_compiled_once_except_for_a_target_with_other_settings(self) -> None:
        write_project(self.project, """
            find_package(leakgate CONFIG REQUIRED)
            add_library(cases OBJECT ${sources})
            foreach(name first second checked_containers)
              add_executable(${name} $<TARGET_OBJECTS:cases>)
              target_link_libraries(${name} PRIVATE leakgate::gtest_main)
            endforeach()
            target_compile_definitions(second PRIVATE OF_NO_CONCERN)
            add_library(checks INTERFACE)
            target_compile_definitions(checks INTERFACE _GLIBCXX_DEBUG)
            target_link_libraries(checked_containers PRIVATE checks)
            set_target_properties(checked_containers PROPERTIES EXCLUDE_FROM_ALL ON)""")
        tree = self.build()
        for name in ("first", "second"):
            self.assert_catches_the_leak(tree / name)
        self.assertEqual(len(list(tree.rglob("gtest_auto.cpp.o"))), 1)
        commands = succeed("ninja", "-t", "commands", "checked_containers", cwd=tree)
        self.assertRegex(commands, r"-D_GLIBCXX_DEBUG .* -c .*gtest_auto.cpp")

    def test_googletest_from_source_after_or_before_leakgate(self) -> None:
        leakgate = "find_package(leakgate CONFIG REQUIRED)\n"
        googletest = f"""
            include(FetchContent)
            FetchContent_Declare(googletest SOURCE_DIR {GOOGLETEST_SOURCE})
            FetchContent_MakeAvailable(googletest)
            set_target_properties(gtest_main gmock_main PROPERTIES EXCLUDE_FROM_ALL ON)
            """
        for packages in (leakgate + googletest, googletest + leakgate):
            write_project(self.project, packages + """
                add_executable(cipher_test ${sources})
                target_link_libraries(cipher_test PRIVATE leakgate::gtest_main)""")
            tree = self.build("-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON")
            self.assert_catches_the_leak(tree / "cipher_test")
            self.assertIn("InitGoogleMock", succeed("nm", tree / "cipher_test"))
