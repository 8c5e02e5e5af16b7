"""Projects that build leakgate themselves, by FetchContent or add_subdirectory."""

import shutil
from pathlib import Path

from consumer import CMAKE, ConsumerTest, build, run, succeed, write_project
from paths import ROOT

JDK = Path(shutil.which("javac") or "javac").resolve().parent.parent
TEST_TARGET = """
    find_package(GTest REQUIRED)
    add_executable(cipher_test ${sources})
    target_link_libraries(cipher_test PRIVATE leakgate::gtest_main)
    """


def without(*packages: str) -> list[str]:
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in packages]


class Subproject(ConsumerTest):
    def make_repository(self) -> Path:
        """The working tree as it is now, which a clone of the checkout would not give."""
        repository = self.folder / "repository"
        for name in ("include", "plugin"):
            shutil.copytree(ROOT / name, repository / name)
        shutil.copy(ROOT / "CMakeLists.txt", repository)
        git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
        for command in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Snapshot")):
            succeed(*git, *command, cwd=repository, GIT_CONFIG_GLOBAL="/dev/null")
        return repository

    def test_fetch_content_then_add_subdirectory(self) -> None:
        # Both use the same folders, so the library is compiled once.
        project = self.folder / "fetching"
        write_project(project, f"""
            include(FetchContent)
            FetchContent_Declare(leakgate
              GIT_REPOSITORY file://{self.make_repository()} GIT_TAG main)
            FetchContent_MakeAvailable(leakgate)
            {TEST_TARGET}""")
        # Flags that the library could not be built with, were it to inherit them.
        tree = build(project, "-DCMAKE_CXX_FLAGS=-fno-exceptions -fno-rtti -Wall -Wextra -Werror",
                     *without("CLI11", "pugixml", "ZLIB", "rapidcheck", "benchmark", "Python3"))
        self.assert_catches_the_leak(tree / "cipher_test")

        headers = succeed("ninja", "-t", "deps", cwd=tree)
        self.assertTrue("/fmt/" in headers, "Ninja lists no headers")
        for unwanted in ("/CLI/", "/protozero/", "/pugixml", "/zlib.h", "/rapidcheck", "/jvmti.h"):
            self.assertFalse(unwanted in headers, f"the listener needs {unwanted}")

        beside_jvm = run(tree / "cipher_test",
                         LD_PRELOAD=f"{tree}/_deps/leakgate-build/lib/libleakgate.so "
                                    f"{JDK}/lib/server/libjvm.so")
        self.assertEqual(beside_jvm.stdout.count("-DLEAKGATE_WITH_JVM=ON"), 1, beside_jvm.stdout)

        (tree / "cipher_test").unlink()
        write_project(project, f"""
            add_subdirectory({tree}/_deps/leakgate-src {tree}/_deps/leakgate-build)
            {TEST_TARGET}""")
        self.assert_catches_the_leak(build(project) / "cipher_test")

    def test_a_project_that_uses_jni_gets_the_jvm_support(self) -> None:
        project = self.folder / "with_jni"
        write_project(project, f"find_package(JNI)\nadd_subdirectory({ROOT} leakgate)")
        succeed(CMAKE, "-GNinja", "-S", project, "-B", project / "build", f"-DJAVA_HOME={JDK}")
        self.assertIn("jni_hooks.cpp", succeed("grep", "-rh", "jni_hooks", project / "build"))

    def test_hooks_off_builds_no_library(self) -> None:
        project = self.folder / "unhooked"
        write_project(project, f"add_subdirectory({ROOT} leakgate)\n{TEST_TARGET}")
        tree = build(project, "-DLEAKGATE_HOOKS=OFF", *without("Boost", "fmt", "nlohmann_json"))
        self.assert_says_checking_is_off(tree / "cipher_test")
        self.assertEqual(list(tree.rglob("libleakgate*")), [])
        (adapter,) = tree.rglob("gtest_auto.cpp.o")
        self.assertNotIn("cipher_test", str(adapter), "the adapter is not shared")
