"""The Conan recipe: `conan create ci/conan-recipe`. It packs the library and its CMake files.

The headers that build leakgate are found or downloaded as in any build, and none reaches a
consumer, so the recipe requires no other package.
"""

import os
import re
from pathlib import Path
from typing import Any

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy


class Leakgate(ConanFile):  # type: ignore[misc]
    name = "leakgate"
    description = "A leak check for GoogleTest that fails the test that leaked"
    package_type = "shared-library"
    settings: Any = "os", "arch", "compiler", "build_type"
    options: Any = {"command": [True, False], "jvm": [True, False]}
    default_options = {"command": True, "jvm": False}

    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        project = (self.checkout() / "CMakeLists.txt").read_text()
        self.version = re.findall(r"project\(leakgate VERSION (\S+)", project)[0]

    def export_sources(self) -> None:
        for pattern in ("CMakeLists.txt", "include/*", "plugin/*"):
            copy(self, pattern, str(self.checkout()), self.export_sources_folder)

    def validate(self) -> None:
        if self.settings.os != "Linux":
            raise ConanInvalidConfiguration("leakgate needs Linux")

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update({
            "BUILD_TESTING": False,
            "LEAKGATE_BUILD_COMMAND": bool(self.options.command),
            "LEAKGATE_WITH_JVM": bool(self.options.jvm),
        })
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        self.cpp_info.libs = ["leakgate"]
        # Only leakgate's own CMake files define its targets and leakgate_discover_tests.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = [os.path.join("lib", "cmake", "leakgate")]
