"""FRESHET_PROFILE: its trace, and its advice on denormals."""

import json
import platform
import re
import unittest
from pathlib import Path

from support import FRESHET, CommandTest

# Only the last element, which the last thread computes, can be a denormal.
PROGRAM = """
kernel void fill(float last, out float r<>) { r = instance().x == (1 << 20) - 1 ? last : 1; }
kernel void halve(float a<>, out float r<>) { r = a * 0.5f; }
kernel void twice(float a<>, out float r<>) { r = a + a; }
int main(int argc, char **argv) {
    static float host[1 << 20];
    float a<(1 << 20)>, b<(1 << 20)>, c<(1 << 20)>;
    host[0] = 1;
    streamRead(c, host);
    fill(atof(argv[1]), a);
    brook::finish();
    halve(a, b);
    brook::finish();
    twice(c, c);
    brook::finish();
    streamWrite(c, host);
    return host[0] != 2;
}"""

BORDERS = """
kernel void blur(iter float2 p<>, float g[][], out float r<>) { r = g[p] + g[p - float2(0, 1)]; }
kernel void same(float a<>, out float r<>) { r = a; }
#define ROW(y) a.domain(int2(0, y), int2(300, y + 1))
int main(void) {
    iter float2 p<300, 300> = iter(float2(0.5f, 0.5f), float2(300.5f, 300.5f));
    float a<300, 300>;
    for (int step = 0; step < 2; step++) {
        blur(p, a, a);
        same(ROW(298), ROW(0));
        same(ROW(1), ROW(299));
    }
    brook::finish();
    return 0;
}"""


class ProfileTest(CommandTest):
    def profile(self, last: str, **variables: str) -> str:
        variables = {"FRESHET_THREADS": "3", "TMPDIR": str(self.folder), **variables}
        result = self.call("./x", last, FRESHET_PROFILE="1", **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def test_trace_and_denormals(self) -> None:
        name = 'q"uo\\te é \udce9.br'  # It ends in a Latin-1 byte.
        self.write(name, PROGRAM)
        self.succeed(FRESHET, "build", name, "-o", "x")
        self.succeed("./x", "1", TMPDIR=str(self.folder))
        self.assertEqual(list(self.folder.glob("*.json")), [])

        report = self.profile("1")
        self.assertNotIn("denormals", report)
        (path,) = re.findall(r"trace for Perfetto: (.*)", report)
        events = json.loads(Path(path).read_text(encoding="utf-8"))["traceEvents"]
        slices = {event["name"]: event for event in events if event["ph"] == "X"}
        self.assertLessEqual({"streamRead", "fill", "halve", "twice", "streamWrite"}, set(slices))
        self.assertIn('q"uo\\te é \ufffd.br:3', slices["halve"]["args"]["detail"])
        self.assertLess(slices["fill"]["ts"] + slices["fill"]["dur"], slices["halve"]["ts"])

        self.assertNotIn(path, self.profile("1"))
        self.assertIn("cannot write a trace in absent", self.profile("1", TMPDIR="absent"))
        self.assertNotIn("denormals", self.profile("1e-40", FRESHET_FLUSH_DENORMALS="1"))
        if platform.machine() == "x86_64":
            report = self.profile("1e-40")
            self.assertIn("denormals in 'halve': 1 of 1 batches", report)
            self.assertNotIn("denormals in 'twice'", report)
            self.assertIn("FRESHET_FLUSH_DENORMALS=1", report)

    def test_periodic_borders_and_texel_centres_fuse(self) -> None:
        self.write("x.br", BORDERS)
        self.succeed(FRESHET, "build", "x.br", "-o", "x")
        self.assertNotIn("far from the position", self.profile("1"))
        self.assertRegex(self.profile("1"), r" 6 +1  fused: blur \+ same\n")


if __name__ == "__main__":
    unittest.main()
