"""brcc's flags, its files, and the checks in its output."""

import unittest

from support import BRCC, CommandTest

KERNEL = "kernel void k(float a<>, out float r<>) { r = a * GAIN; }\n"
PLAIN = "#define GAIN 2\n" + KERNEL


class FilesTest(CommandTest):
    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def test_output_names(self) -> None:
        self.write("x.br", PLAIN)
        self.write("y.brh", "kernel void k(float a<>, out float r<>);\n")
        self.succeed(BRCC, "-kyAN", "-pps20", "-a", "-f", "x.br")
        self.succeed(BRCC, "-a", "x800", "-f", "fxc", "-oz", "y.brh")
        self.assertEqual(
            self.names(), ["x.br", "x.cpp", "x.h", "x_gpu.h", "y.brh", "z.h", "z.hpp", "z_gpu.h"]
        )

    def test_bad_command_lines(self) -> None:
        self.write("x.c", PLAIN)
        self.write("x.br", PLAIN)
        self.assertIn("neither a .br nor a .brh", self.refuse(BRCC, "x.c"))
        self.assertIn("unknown option '-Q'", self.refuse(BRCC, "-Q", "x.br"))
        self.assertIn("'-o' needs a value", self.refuse(BRCC, "x.br", "-o"))
        self.assertIn("absent.br", self.refuse(BRCC, "absent.br"))
        self.assertIn("nowhere/x.cpp", self.refuse(BRCC, "-o", "nowhere/x", "x.br"))
        self.assertIn("Usage: brcc", self.succeed(BRCC, "-h"))

    def test_nothing_is_written_after_an_error_or_under_n(self) -> None:
        self.write("x.br", KERNEL)
        self.write("x.cpp", "earlier")
        self.assertIn("x.br:1:51: error", self.refuse(BRCC, "x.br"))
        self.succeed(BRCC, "-n", "-DGAIN=2", "x.br")
        self.assertEqual(self.names(), ["x.br", "x.cpp"])
        self.assertEqual((self.folder / "x.cpp").read_text(), "earlier")

    def test_x_makes_warnings_errors(self) -> None:
        self.write("x.br", "int seed = 0179;\n")
        self.assertIn("reading it as 017", self.refuse(BRCC, "-x", "x.br"))
        self.succeed(BRCC, "x.br")

    def test_own_headers_are_neither_replaced_nor_shadowed(self) -> None:
        self.write("x.br", PLAIN)
        self.write("math.br", PLAIN)
        own = self.write("x.h", "mine")
        (self.folder / "built").mkdir()
        self.succeed(BRCC, "x.br")
        self.succeed(BRCC, "-o", "built/x", "x.br")
        self.succeed(BRCC, "-o", "built/math", "math.br")
        self.assertEqual(own.read_text(), "mine")
        self.assertEqual(list((self.folder / "built").glob("*.h")), [])

    def test_missing_includes_are_skipped(self) -> None:
        includes = '#include <windows.h>\n#include "../up/there.h"\n#include "GL\\glut.h"\n'
        self.write("x.br", includes + "#ifndef NEEDED\n#error no\n#endif\n" + PLAIN)
        self.succeed(BRCC, "x.br")
        self.write("y.br", '#include "gain.h"\n' + KERNEL)
        self.assertIn('y.br:1: warning: cannot find "gain.h"', self.refuse(BRCC, "y.br"))


class GuardTest(CommandTest):
    def assert_guards(self, source: str, flag: str, complaint: str) -> None:
        """The output compiles as it is, but not with `flag`."""
        self.write("x.br", source)
        self.succeed(BRCC, "x.br")
        unchanged = self.check_cpp("x.cpp", "-DUNRELATED", "-Wall", "-Werror")
        self.assertEqual(unchanged.returncode, 0, unchanged.stderr)
        changed = self.check_cpp("x.cpp", flag)
        self.assertNotEqual(changed.returncode, 0)
        self.assertRegex(changed.stderr, rf"x\.br:\d+:\d+: error: .*{complaint}")

    def test_macro_reached_through_others(self) -> None:
        macros = "#ifndef G_1\n#define G_1 2\n#endif\n#define AT(n) (G_##n)\n#define GAIN AT(1)\n"
        self.assert_guards(macros + KERNEL, "-DG_1=3", "macro 'G_1' has changed")

    def test_condition_inside_a_kernel(self) -> None:
        source = "kernel void k(out float r<>) {\n#if defined(ON)\nr = 1;\n#endif\n}\n"
        self.assert_guards(source, "-DON", "macro 'ON' has changed")

    def test_called_kernel_in_a_branch(self) -> None:
        helper = "kernel float gain() {{ return {}; }}\n"
        source = f"#ifdef ON\n{helper.format(1)}#else\n{helper.format(2)}#endif\n"
        self.assert_guards(
            source + KERNEL.replace("GAIN", "gain()"), "-DON", "kernel 'gain' has changed"
        )

    def test_typedef_in_a_branch(self) -> None:
        source = "#ifdef ON\ntypedef int real;\n#else\ntypedef float real;\n#endif\n"
        self.assert_guards(
            source + KERNEL.replace("GAIN", "(real)2.5"), "-DON", "type 'real' has changed"
        )

    def test_kernel_that_could_not_be_compiled(self) -> None:
        self.assert_guards(f"#ifdef GAIN\n{KERNEL}#endif\n", "-DGAIN=2", "skipped kernel 'k'")

    def test_host_errors_keep_their_lines(self) -> None:
        self.write("x.br", f"#if 0\n{KERNEL}#else\n{PLAIN}#endif\nfloat s<\n3>; int i = oops;\n")
        self.succeed(BRCC, "x.br")
        self.assertRegex(self.check_cpp("x.cpp").stderr, r"x\.br:8:\d+: error: .*oops")


if __name__ == "__main__":
    unittest.main()
