"""Old projects build from their own makefiles."""

import shutil
import unittest

from support import BUILD, CommandTest, words


class MakefileTest(CommandTest):
    def make(self, project: str, *settings: str) -> None:
        self.copy_project(project)
        (self.folder / "root").mkdir()
        (self.folder / "root" / "sdk").symlink_to(BUILD)
        self.succeed("make", "-j2", f"BROOKDIR={BUILD}", "BROOKROOT=root", *settings)
        expected = (self.folder / "expected").read_text()
        for device in ("cpu", "reference"):
            self.assertEqual(words(self.succeed("./app", BRT_RUNTIME=device)), words(expected))

    def test_brookgpu_04(self) -> None:
        self.make("brookgpu_04", "CXXFLAGS=-std=c++11 -Wall -Wextra -Werror")

    def test_brookgpu_05_with_fast_math(self) -> None:
        self.make("brookgpu_05", "CXXFLAGS=-O3 -ffast-math")

    def test_brook_plus(self) -> None:
        self.make("brook_plus", "CXXFLAGS=-Wall -Werror")

    def test_all_under_clang(self) -> None:
        self.require("clang++")
        for project in ("brookgpu_04", "brookgpu_05", "brook_plus"):
            with self.subTest(project):
                shutil.rmtree(self.folder)
                self.make(project, "CXX=clang++", "CXXFLAGS=-std=c++11 -Wall -Werror")


if __name__ == "__main__":
    unittest.main()
