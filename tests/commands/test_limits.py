"""Sources past a limit are refused, and large ones below it are taken, with little time and memory."""

import unittest

from support import BRCC, FRESHET, SANITIZER, CommandTest

# In CPU seconds, so that a busy machine makes no difference.
CAPPED = () if SANITIZER else ("prlimit", "--cpu=20", f"--as={1 << 30}")


def kernel(body: str, name: str = "k") -> str:
    return f"kernel void {name}(float a<>, out float r<>) {{ {body} }}\n"


def doubling(first: str) -> str:
    return f"#define M0 {first}\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))


class LimitTest(CommandTest):
    def test_brook_past_each_limit(self) -> None:
        calls = "kernel float f0(float a) { return a * a + 1; }\n" + "".join(
            f"kernel float f{i + 1}(float a) {{ return f{i}(f{i}(a)); }}\n" for i in range(40)
        )
        refusals = [
            (" " * (17 << 20), "limit of 16 MiB"),
            (doubling("x" * 200) + "M40\n", "expand past the limit"),
            ('#include "x.br"\n', "nested"),
            ("void f() " + "{ int g(a) " * 100_000, "limit of 2000 deep"),
            (doubling("(") + "M15\n", "limit of 2000 deep"),
            (kernel("r = " + "- " * 100_000 + "a;"), "nested more than 1000 deep"),
            (calls + kernel("r = f40(a);"), "more than 1000000 operations"),
        ]
        for source, complaint in refusals:
            with self.subTest(source[:40]):
                self.write("x.br", source)
                self.assertIn(complaint, self.refuse(*CAPPED, BRCC, "x.br"))

    def test_large_brook_sources(self) -> None:
        kernels = "".join(kernel(f"r = a * {i};", f"k{i}") for i in range(2000))
        statements = kernel("r = a;" + "r = r * a + 1;\n" * 20_000)
        host = "".join(f"void f{i}(int n) {{ float s<n>; k(s, s); }}\n" for i in range(20_000))
        self.write("x.br", kernels + statements + host)
        self.succeed(*CAPPED, BRCC, "x.br")

    def test_cuda_nests_to_any_depth_but_has_a_largest_size(self) -> None:
        self.write("x.cu", "void f() " + "{ g(cudaFree(" * 100_000 + "p" + "));}" * 100_000)
        hip = self.succeed(*CAPPED, FRESHET, "hipify", "x.cu", "-o", "-")
        self.assertEqual(hip.count("hipFree"), 100_000)
        with (self.folder / "large.cu").open("wb") as sparse:
            sparse.truncate(1 << 31)
        self.assertIn("2 GiB or larger", self.refuse(*CAPPED, FRESHET, "hipify", "large.cu"))


if __name__ == "__main__":
    unittest.main()
