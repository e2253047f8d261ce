"""Random kernels with groups give the reference's bits on the CPU.

DIFFERENTIAL_FIRST and GROUP_COUNT choose the random programs.
"""

import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNEL = """
Attribute[GroupSize({size}, 1, 1)] kernel void k{number}(int v<>, int n, out int r<>, out float f<>) {{
    shared int box[{length}];
    int own[3];
    int i = instanceInGroup().x, a = v, b = 1, c = n, group = instance().x / {size};
    {fill}
    syncGroup();
    {body}
    r = a + 3 * b + 5 * c + own[v & 1];
}}
"""

MAIN = """
#include <vector>
int main() {{
    for (int nx : {{5, 256, 333, 700}}) {{
        int v<2, nx>, r<2, nx>;
        float f<2, nx>;
        std::vector<unsigned> words(2 * nx);
        for (auto kernel_ : {{{kernels}}}) {{
            for (unsigned& word : words) word = rand() % 100;
            streamRead(v, words.data());
            kernel_(v, nx % 7, r, f);
            unsigned hash = 0;
            for (::brook::stream* s : {{(::brook::stream*)&r, (::brook::stream*)&f}}) {{
                streamWrite(*s, words.data());
                for (unsigned word : words) hash = hash * 1000003u + word;
            }}
            printf("%08x\\n", hash);
        }}
    }}
}}
"""


class Writer:
    """Every write to `box` is between two barriers and to the member's own element, so none races."""

    def __init__(self, rng, size, writes_whole):
        self.rng, self.size, self.writes_whole, self.loops = rng, size, writes_whole, 0

    def pick(self, *choices):
        return self.rng.choice(choices)

    def agreed(self, counters):
        return self.pick("n", "group", "(box[0] & 3)", "instance().y", "2", *counters, *counters)

    def value(self, counters, depth=0):
        agreed = self.agreed(counters)
        if depth == 2 or self.rng.random() < 0.4:
            index = self.pick("i", f"i - {agreed}", f"i + {agreed}", f"{self.size - 1} - i", "a & 15")
            return self.pick("a", "b", "c", "v", "i", agreed, f"box[{index}]", f"box[{index}]")
        sign = self.pick("+", "-", "^", "*")
        return f"({self.value(counters, depth + 1)} {sign} {self.value(counters, depth + 1)})"

    def test(self, counters):
        bound = self.pick(self.agreed(counters), self.rng.randrange(self.size + 1))
        lane = f"{self.pick('i', 'i - n', 'instance().x')} {self.pick('<', '<=', '>', '>=', '==', '!=')} {bound}"
        return self.pick(lane, lane, f"({self.value(counters)} & 1) == 0", f"{lane} && i < {self.size - 3}")

    def statement(self, counters, depth, may_wait):
        kind = self.rng.randrange(9 if depth < 3 else 5)
        target = self.pick("a", "b", "c")
        if kind == 0:
            return self.pick(f"f = 0.5f * f + ({self.value(counters)} & 255);", f"own[{target} & 1] += b;")
        if kind <= 2 or (kind <= 4 and not may_wait):
            return f"{target} = {self.value(counters)};"
        if kind <= 4 and self.writes_whole:
            return f"syncGroup(); box[i] = {target}; syncGroup();" if depth == 1 else "syncGroup();"
        if kind <= 4:
            guard = self.pick("", "", f"if ({self.test(()).replace('box', 'own')}) ")
            return f"syncGroup(); {guard}box[i] = {target}; syncGroup();"
        if kind <= 6:
            waits = may_wait and kind == 5
            test = f"{self.agreed(counters)} % 2 == 0" if waits else self.test(counters)
            return (f"if ({test}) {self.block(counters, depth, waits)} "
                    f"else {self.block(counters, depth, waits)}")
        self.loops += 1
        k = f"k{self.loops}"
        waits = may_wait and kind == 7
        end = self.agreed(counters) if waits else self.pick(self.agreed(counters), "(v & 3)")
        inner = (*counters, k)
        leaves = self.pick("", f"if ({self.agreed(inner)} == 1) break;")
        return f"for (int {k} = 0; {k} < {end} % 4; {k}++) {{ {self.block(inner, depth, waits)} {leaves} c++; }}"

    def block(self, counters, depth, may_wait):
        count = self.rng.randint(0, 3) if depth else 9
        return "{ " + " ".join(self.statement(counters, depth + 1, may_wait) for _ in range(count)) + " }"


def random_program(seed, kernels=10):
    rng = random.Random(seed)
    text = ""
    for number in range(kernels):
        size = rng.choice([3, 24, 32, 64, 100, 128])
        length = size + rng.choice([0, 0, 5])
        writer = Writer(rng, size, writes_whole=length == size and rng.random() < 0.5)
        fill = "box[i] = v;" if length == size else f"for (int k = i; k < {length}; k += {size}) box[k] = v + k;"
        text += KERNEL.format(number=number, size=size, length=length, fill=fill,
                              body=writer.block((), 0, True))
    return text + MAIN.format(kernels=", ".join(f"k{number}" for number in range(kernels)))


class Groups(unittest.TestCase):
    def test_random_kernels_agree_with_the_reference(self):
        first = int(os.environ.get("DIFFERENTIAL_FIRST", "0"))
        for seed in range(first, first + int(os.environ.get("GROUP_COUNT", "1"))):
            folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
            (folder / "p.br").write_text(random_program(seed))
            subprocess.run([os.environ["FRESHET"], "build", "p.br", "-o", "p"], cwd=folder, check=True)

            def run(device, isa, program=folder / "p"):
                environment = {**os.environ, "BRT_RUNTIME": device, "FRESHET_ISA": isa,
                               "OMP_WAIT_POLICY": "passive"}
                return subprocess.run([program], env=environment, capture_output=True, text=True,
                                      check=True).stdout.splitlines()

            wanted = run("reference", "sse2")
            self.assertEqual(len(wanted), 4 * 10)
            for isa in ["sse2", "avx2", "avx512"]:
                self.assertEqual(run("cpu", isa), wanted, f"seed {seed}, {isa}")


if __name__ == "__main__":
    unittest.main()
