"""freshet run, build, emit and devices."""

import os
import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import FRESHET, ROOT, CommandTest

PROGRAM = """#include "gain.h"
kernel void fill(out float r<>) {
    r = GAIN; /* caf\xe9 */
}
int main(int argc, char **argv) {
    float s<1>;
    fill(s);
    streamPrint(s);
    for (int i = 1; i < argc; i++) printf("[%s]", argv[i]);
    return argc - 1;
}"""


class RunTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("x.br", PROGRAM)
        self.write("include/gain.h", "#ifndef GAIN\n#define GAIN 1\n#endif\n")
        self.log = self.write("log", "")
        spy = self.write("spy", f'#!/bin/sh\necho >> "{self.log}"\nexec g++ "$@"\n')
        spy.chmod(0o755)
        self.env["CXX"] = str(spy)

    def assert_runs(self, value: int, *flags: str, builds: bool) -> None:
        self.log.write_text("")
        self.assertEqual(float(self.succeed(FRESHET, "run", "-Iinclude", *flags, "x.br")), value)
        self.assertEqual(bool(self.log.read_text()), builds)

    def test_cache_follows_flags_and_headers(self) -> None:
        self.assert_runs(1, builds=True)
        self.assert_runs(1, builds=False)
        self.assert_runs(5, "-D", "GAIN=5", builds=True)
        self.write("include/gain.h", "#define GAIN 2\n")
        self.assert_runs(2, builds=True)
        self.write("gain.h", "#define GAIN 3\n")
        self.assert_runs(3, builds=True)

        arguments = ["--help", "", "[a,b]", "-O2", "--", "two words"]
        result = self.call(FRESHET, "run", "-Iinclude", "x.br", *arguments)
        self.assertEqual(result.returncode, len(arguments))
        self.assertTrue(result.stdout.endswith("".join(f"[{word}]" for word in arguments)))

    def test_damaged_or_shared_cache_is_not_loaded(self) -> None:
        self.assert_runs(1, builds=True)
        program = max((self.cache / "programs").iterdir(), key=lambda path: path.stat().st_size)
        program.write_bytes(program.read_bytes().replace(b"ELF", b"elf"))
        self.assert_runs(1, builds=True)
        self.cache.chmod(0o777)
        self.assert_runs(1, builds=True)
        self.assertIn("another user can write", self.refuse(FRESHET, "run", "absent.br"))

    def test_runs_with_no_cache_folder(self) -> None:
        self.env["FRESHET_CACHE_DIR"] = str(self.folder / "x.br" / "cache")
        self.assert_runs(1, builds=True)

    def test_eight_processes_share_the_cache(self) -> None:
        with ThreadPoolExecutor(8) as pool:
            outputs = pool.map(
                lambda _: self.succeed(FRESHET, "run", "-Iinclude", "x.br"), range(8)
            )
        self.assertEqual(set(outputs), {"1.00 \n"})
        self.assert_runs(1, builds=False)

    def test_files_as_users_save_them(self) -> None:
        name = "-odd \"dir' é$(x)??/a \\b;.br"
        self.write(os.path.dirname(name) + "/gain.h", "\ufeff#define GAIN \\\r\n 4")
        text = PROGRAM.replace("\n", "\r\n").encode("latin-1")
        gbk = "// 用于通用计算\r\r\n".encode("gbk")
        (self.folder / name).write_bytes(b"\xef\xbb\xbf" + gbk + text + b"\r\n\x1a")
        self.assertEqual(self.succeed(FRESHET, "run", "./" + name), "4.00 \n")
        (self.folder / "wide.br").write_bytes(PROGRAM.encode("utf-16"))
        self.assertIn("UTF-16", self.refuse(FRESHET, "run", "wide.br"))
        (self.folder / "lost.br").write_bytes(PROGRAM.replace("{\n", "{ // 誠\n").encode("gbk"))
        self.assertIn("lost.br:2: the comment's last byte", self.refuse(FRESHET, "run", "lost.br"))

    def test_cuda_files_as_users_save_them(self) -> None:
        clean = (ROOT / "examples/julia.cu").read_bytes()
        hip = self.succeed(FRESHET, "hipify", ROOT / "examples/julia.cu", "-o", "-").encode()
        comments = "// 用于 誠\n// 通用\n".encode("gbk") + "/* caf\xe9 */\n".encode("latin-1")

        def saved(text: bytes) -> bytes:
            return b"\xef\xbb\xbf" + (comments + text).rstrip().replace(b"\n", b"\r\n")

        name = "odd \"dir' é$(x)/a \\b;.cu"
        self.write(name, "").write_bytes(saved(clean))
        self.succeed(FRESHET, "hipify", name)
        self.assertEqual((self.folder / f"{name}.hip").read_bytes(), saved(hip))


class BuildTest(CommandTest):
    def test_several_languages_and_separate_objects(self) -> None:
        self.write("api.brh", "kernel void fill(float k, out float r<>);\n")
        self.write("fill.br", "kernel void fill(float k, out float r<>) { r = k; }\n")
        self.write("sum.br", "reduce void sum(float a<>, reduce float r<>) { r += a; }\n")
        self.write("seven.c", "int seven(void) { int class = 7; return class; }\n")
        self.write(
            "main.cpp",
            """#include "built/api.hpp"
            #include "sum.h"
            extern "C" int seven();
            int main() {
                brook::stream s = brook::stream::create<float>(3);
                float total = 0;
                fill(seven(), s);
                sum(s, total);
                std::cout << total;
            }""",
        )
        self.succeed(FRESHET, "build", "-c", "-g", "fill.br")
        self.succeed(FRESHET, "build", "main.cpp", "api.brh", "sum.br", "seven.c", "fill.o", "-lm")
        self.assertEqual(self.succeed("./main"), "21")
        self.assertNotIn("libfmt", self.succeed("ldd", "./main"))
        self.assertIn("BRT_RUNTIME", self.refuse("./main", BRT_RUNTIME="abacus"))

    def test_refusals_name_the_cause(self) -> None:
        source = self.write("x.br", "kernel void k(out float r<>) { r = 1; }\n")
        self.write("bad.br", "int main() {\n  float s<2>;\n  float t<2, oops>;\n}\n")
        self.assertIn("no main function", self.refuse(FRESHET, "run", "x.br"))
        self.assertIn("cannot find 'y.br'", self.refuse(FRESHET, "build", "y.br"))
        self.assertIn("like a source", self.refuse(FRESHET, "build", "bad.br", "-o", "x.br"))
        self.assertIn("install g++", self.refuse(FRESHET, "run", "x.br", PATH="/nowhere", CXX=""))
        self.assertIn("in CXX", self.refuse(FRESHET, "run", "x.br", CXX="no-such-compiler"))
        complaint = self.refuse(FRESHET, "build", "bad.br", "-o", "bad")
        self.assertIn("bad.br:3:14: error", complaint)
        self.assertNotIn("generated", complaint)
        self.assertFalse((self.folder / "bad").exists())
        self.assertIn("kernel", source.read_text())

    def test_emit(self) -> None:
        self.write("x.br", "kernel void halve(float a<>, out float r<>) { r = a / BY; }\n")
        marks = {"ir": "store", "cuda": "__global__", "hip": "__global__", "opencl": "__kernel"}
        for target, mark in marks.items():
            self.assertIn(mark, self.succeed(FRESHET, "emit", "--target", target, "-DBY=2", "x.br"))
        self.write("x.cpp", self.succeed(FRESHET, "emit", "--target=cpp", "-DBY=2", "x.br"))
        self.assertEqual(self.check_cpp("x.cpp").stderr, "")
        self.assertIn("'BY'", self.refuse(FRESHET, "emit", "--target", "ir", "x.br"))

    def test_devices_and_help(self) -> None:
        self.assertRegex(self.succeed(FRESHET, "devices"), r"(?m)^\* cpu ")
        self.assertIn("unavailable", self.refuse(FRESHET, "devices", BRT_RUNTIME="cuda:99"))
        for command in ("run", "build", "emit", "devices", "hipify"):
            self.assertIn(command, self.succeed(FRESHET, "--help"))
            self.assertIn(f"freshet {command}", self.succeed(FRESHET, command, "--help"))

    def test_copied_program_says_what_it_lacks(self) -> None:
        shutil.copy(FRESHET, self.folder)
        self.assertIn("headers are not in", self.refuse("./freshet", "run", "x.br"))


if __name__ == "__main__":
    unittest.main()
