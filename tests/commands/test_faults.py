"""Programs on a machine that lacks memory, a GPU's driver or its compiler; and ones that fork."""

import re
import shutil
import signal
import subprocess
import unittest

from support import FRESHET, HERE, IS_SLOW_RUN, ROOT, SANITIZER, CommandTest

SMALL = """kernel void fill(out float r<>) { r = 1; }
int main(int argc, char **) {
    float s<1>;
    if (argc > 1) throw std::bad_alloc();
    fill(s);
    streamPrint(s);
}"""

FORKING = """#include <sys/wait.h>
#include <unistd.h>
kernel void bump(float a<>, out float r<>) { r = a + 1; }
reduce void most(float a<>, reduce float r<>) { r = max(r, a); }
int main() {
    float a<1000000>, top;
    bump(a, a);
    most(a, top);
    bump(a, a);
    int status[2];
    for (int computes = 0; computes < 2; computes++) {
        if (fork() == 0) {
            alarm(300);
            if (computes) most(a, top);
            exit(computes ? top : 0);
        }
        wait(&status[computes]);
    }
    most(a, top);
    printf("%d %d %g\\n", status[0], WEXITSTATUS(status[1]), top);
}"""

# It interrupts its own process group, as a terminal would, when it is asked to compile.
INTERRUPTED_COMPILER = """#!/bin/sh
case " $* " in *" -c "*) kill -INT 0; sleep 60 ;; esac
exec g++ "$@"
"""

# A driver of CUDA 1.0 with one card, for which no NVRTC can be found by its version.
DRIVER = """
int cuDriverGetVersion(int *version) { *version = 1000; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGetAttribute(int *value, int, int) { *value = 32; return 0; }
"""


class FaultTest(CommandTest):
    def test_ctrl_c_leaves_no_files(self) -> None:
        self.write("x.br", SMALL)
        compiler = self.write("cxx", INTERRUPTED_COMPILER)
        compiler.chmod(0o755)
        scratch = self.folder / "tmp"
        scratch.mkdir()
        result = subprocess.run(
            [FRESHET, "run", "x.br"],
            cwd=self.folder,
            env={**self.env, "CXX": str(compiler), "TMPDIR": str(scratch)},
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            check=False,
        )
        self.assertEqual(result.returncode, -signal.SIGINT)
        self.assertEqual(list(scratch.iterdir()), [])

    @unittest.skipIf(SANITIZER, "a sanitizer cannot run short of address space")
    def test_memory_runs_out_within_a_batch(self) -> None:
        self.succeed(FRESHET, "build", HERE / "programs/short_of_memory.br", "-o", "x")
        failures = {}
        for megabytes in (*range(0, 40, 4), 2000):
            result = self.call("./x", str(megabytes), FRESHET_THREADS="2")
            # If even a small allocation fails, the batch may be past saving.
            if result.returncode == 1 and "out of memory" in result.stderr.lower():
                continue
            self.assertEqual(result.returncode, 0, result.stderr)
            failures[megabytes], wrong = map(int, result.stdout.split())
            self.assertEqual(wrong, 0, f"with {megabytes} MB to spare")
        self.assertGreater(sum(failures.values()), 0)
        self.assertEqual(failures[2000], 0)

    def test_missing_driver_compiler_or_memory(self) -> None:
        self.write("x.br", SMALL)
        self.succeed(FRESHET, "build", "x.br")
        self.assertIn("out of memory", self.refuse("./x", "fail"))
        self.assertIn("BRT_RUNTIME=reference", self.call("./x", FRESHET_CHECK="1").stderr)

        self.env["LD_LIBRARY_PATH"] = str(self.folder)
        self.write("libcuda.so.1", "")
        self.assertRegex(self.refuse("./x", BRT_RUNTIME="cuda"), "'cuda' is unavailable.*libcuda")
        self.assertEqual(self.succeed("./x", BRT_RUNTIME=""), "1.00 \n")

        names = set(
            re.findall(r'"(cu[A-Z]\w+)"', (ROOT / "src/devices/gpu/cuda_api.cpp").read_text())
        )
        stubs = "".join(
            f"int {name}() {{ return 0; }}\n" for name in names if f"{name}(" not in DRIVER
        )
        self.write("driver.cpp", f'extern "C" {{ {DRIVER}{stubs} }}')
        self.succeed("g++", "-shared", "-fPIC", "driver.cpp", "-o", "libcuda.so.1")
        if "cuda:0" in self.succeed(FRESHET, "devices"):  # Hide the toolkit's behind a broken one.
            shutil.copy(self.folder / "libcuda.so.1", self.folder / "libnvrtc.so.11.2")
        self.assertRegex(self.succeed(FRESHET, "devices"), "cuda +unavailable: .*libnvrtc")
        self.assertIn("libnvrtc", self.refuse("./x", BRT_RUNTIME="cuda"))
        self.assertEqual(self.succeed("./x", BRT_RUNTIME=""), "1.00 \n")

    def test_forked_children_do_not_hang(self) -> None:
        self.write("x.br", FORKING)
        self.assertEqual(self.succeed(FRESHET, "run", "x.br", FRESHET_THREADS="2"), "0 2 2\n")

    @unittest.skipUnless(IS_SLOW_RUN, "needs 16 GB; set FRESHET_SLOW_TESTS=1")
    def test_streams_past_two_to_the_31(self) -> None:
        self.assertEqual(self.succeed(FRESHET, "run", HERE / "programs/past_2_to_the_31.br"), "0\n")


if __name__ == "__main__":
    unittest.main()
