"""The installed package works outside the checkout."""

import math
import shlex
import unittest
from pathlib import Path

from support import BUILD, IS_SLOW_RUN, ROOT, CommandTest

FDTD = ROOT / "bench/programs/fdtd/fdtd.br"


class PackageTest(CommandTest):
    def assert_solves_fdtd(self, *command: str | Path) -> None:
        energy = float(self.succeed(*command).split()[-1])
        self.assertTrue(math.isclose(energy, 9.487e-3, rel_tol=5e-3), energy)

    def assert_cmake_project_works(self, setting: str) -> None:
        self.copy_project("cmake_user")
        self.succeed("cmake", "-S", ".", "-B", "out", setting, f"-DFDTD={FDTD}")
        self.succeed("cmake", "--build", "out", "-j2")
        self.assertEqual(float(self.succeed("out/app")), 21)
        self.assert_solves_fdtd("out/fdtd")
        self.write("factor.h", "#define FACTOR 3\n")
        self.succeed("cmake", "--build", "out", "--target", "app")
        self.assertEqual(float(self.succeed("out/app")), 31)

    def test_moved_install(self) -> None:
        self.succeed("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        self.assert_cmake_project_works(f"-DCMAKE_PREFIX_PATH={prefix}")

        self.require("pkg-config")
        prefix = prefix.rename(self.folder / "again")
        self.write("x.br", "main() { float s<1>; streamPrint(s); }\n")
        self.succeed(prefix / "share/freshet/sdk/bin/brcc", "x.br")
        flags = self.succeed(
            "pkg-config", "--cflags", "--libs", "freshet", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig"
        )
        self.succeed("g++", "x.cpp", *shlex.split(flags))
        self.assertEqual(self.succeed("./a.out"), "0.00 \n")

    def test_debian_package(self) -> None:
        self.require("dpkg-shlibdeps")
        self.succeed("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("freshet_*.deb")
        self.assertIn("g++", self.succeed("dpkg-deb", "--field", package, "Depends"))
        self.succeed("dpkg-deb", "--extract", package, "root")
        self.assert_solves_fdtd("root/usr/bin/freshet", "run", FDTD)

    @unittest.skipUnless(IS_SLOW_RUN, "set FRESHET_SLOW_TESTS=1")
    def test_fetch_content(self) -> None:
        """Builds all of the last commit again."""
        self.assert_cmake_project_works(f"-DFRESHET_GIT={ROOT.as_uri()}")


if __name__ == "__main__":
    unittest.main()
