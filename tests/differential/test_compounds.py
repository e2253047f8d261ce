"""Calls that are compiled into one CPU kernel give the bits that they give one by one.

DIFFERENTIAL_FIRST and COMPOUND_COUNT choose the random programs.
"""

import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNELS = """
kernel void scale(float k, float a<>, out float r<>) { r = k * a; }
kernel void add(float a<>, float b<>, out float r<>) { r = a + b; }
kernel void wave(float k, float a<>, float b<>, out float r<>) { r = sin(a * k) + 0.5f * b; }
kernel void split(float a<>, out float r<>, out float s<>) { r = frac(a); s = min(a, 0.7f); }
kernel void lift(float k, float a<>, out float r<>) { if (a > k) r = 0.5f * a; }
kernel void fill(float k, out float r<>) { r = k; }
kernel void unit(out float r<>) { r = 1.0f; }
kernel void slope(float g[][], float a<>, out float r<>) {
    float2 p = (indexof r).xy;
    r = 0.5f * (g[p + float2(1, 0)] - g[p - float2(0, 1)]) + frac(a + 0.01f * p.x);
}
kernel void ring(float k, iter float2 p<>, float g[][], float width, out float r<>) {
    r = k * g[p] + 0.5f * g[p.y][fmod(p.x + 1.0f, width)];
}
kernel void round_off(float a<>, out uchar r<>) { r = (uchar)(int)(300.0f * a); }
kernel void restore(uchar a<>, double k, out float r<>) { r = (float)(a * k); }
kernel void pair(float a<>, float b<>, out float2 r<>) { r = float2(a * b, a - b); }
kernel void unpair(float2 a<>, out float r<>) { r = a.y * frac(a.x); }
reduce void total(float a<>, reduce float r<>) { r += a; }
reduce void largest(float2 a<>, reduce float2 r<>) { r = max(r, a); }
reduce void latest(float a<>, reduce float r<>) { r = a; }
"""

# In a call, i is an input, o an output and k a number.
CALLS = ["scale(k, i, o);", "add(i, i, o);", "add(row, i, o);", "wave(k, i, i, o);", "split(i, o, o);",
         "lift(k, i, o);", "fill(k, o);", "unit(o);", "slope(i, i, o);",
         "ring(k, where, i, (float)nx, o);",
         "round_off(i, bytes); restore(bytes, 0.003, o);", "pair(i, i, pairs); unpair(pairs, o);"]
ENDINGS = ["", "add(i, i, b);", "total(i, sum);", "total(i, rows);", "total(i, columns);",
           "latest(i, sum);", "pair(i, i, pairs); largest(pairs, most);"]

HOST = """
#include <vector>
static void show(float s<>, int count) {
    std::vector<unsigned> bits(count);
    streamWrite(s, bits.data());
    unsigned hash = 0;
    for (unsigned word : bits) hash = hash * 1000003u + word;
    printf("%08x ", hash);
}
static void fill_with_noise(float s<>, int count) {
    std::vector<float> noise(count);
    for (float& value : noise) value = rand() % 1000 / 999.0f;
    streamRead(s, noise.data());
}
"""

# finish() needs the temporaries that a compound would not store.
FUNCTION = """
static void run{number}(int ny, int nx, float a<>, float b<>, float row<>, int mode) {{
    float t<ny, nx>, u<ny, nx>, v<ny, nx>, rows<ny, 1>, columns<1, nx>;
    iter float2 where<ny, nx> = iter(float2(0, 0), float2(nx, mode == 4 ? 1 : ny));
    uchar bytes<ny, nx>;
    float2 pairs<ny, nx>;
    float sum = 0;
    float2 most(0, 0);
    ::brook::stream same = mode == 1 ? {aliased} : a;
    for (int step = 0; step < 3; step++) {{
        {calls}
        printf("%a %a %a ", sum, most.x, most.y);
        if (mode == 1 && step == 1) ::brook::finish();
    }}
    show(rows, ny);
    show(columns, nx);
    show(same, ny * nx);
    if (mode == 0) {{
        std::vector<unsigned> bits(ny * nx);
        streamWrite({late}, bits.data());
        printf("%08x ", bits.back());
    }}
}}
"""

MAIN = """
int main() {{
    const int shapes[][2] = {{{{3, 5}}, {{1, 70}}, {{40, 130}}, {{700, 9}}, {{9, 1100}}, {{30, 4200}}}};
    for (auto& shape : shapes) {{
        const int ny = shape[0], nx = shape[1];
        for (auto run : {{{functions}}}) {{
            for (int mode = 0; mode < 5; mode++) {{
                float a<ny, nx>, b<ny, nx>, wide<ny + 2, nx + 3>, row<1, nx>;
                fill_with_noise(a, ny * nx);
                fill_with_noise(b, ny * nx);
                fill_with_noise(wide, (ny + 2) * (nx + 3));
                fill_with_noise(row, nx);
                ::brook::stream view = wide.domain(int2(2, 1), int2(nx + 2, ny + 1));
                run(ny, nx, mode == 3 ? view : a, mode == 2 ? a : mode == 4 ? view : b, row, mode);
                show(a, ny * nx);
                show(b, ny * nx);
                show(wide, (ny + 2) * (nx + 3));
                printf("\\n");
            }}
        }}
    }}
}}
"""


def random_function(rng, number):
    written = ["a", "b"]

    def spell(call):
        words, outputs = [], []
        for word in call.replace("(", "( ").replace(",", " ,").replace(")", " )").split():
            if word == "i":
                word = rng.choice([written[-1], written[-1], rng.choice(written)])
            elif word == "o":
                word = rng.choice([name for name in "ttuuvvab" if name not in outputs])
                outputs.append(word)
            elif word == "k":
                word = f"{rng.random():.2f}f + 0.1f * step"
            words.append(word)
        written.extend(outputs)
        return " ".join(words)

    calls = [spell(rng.choice(CALLS)) for _ in range(rng.randint(1, 6))]
    calls.append(spell(rng.choice(ENDINGS)))
    aliased = rng.choice(["b", "b", "t"])
    return FUNCTION.format(number=number, calls="\n        ".join(calls), aliased=aliased,
                           late=rng.choice("tuv"))


def random_program(seed, functions=24):
    rng = random.Random(seed)
    names = ", ".join(f"run{number}" for number in range(functions))
    bodies = "".join(random_function(rng, number) for number in range(functions))
    return KERNELS + HOST + bodies + MAIN.format(functions=names)


class Compounds(unittest.TestCase):
    def build(self, text):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "p.br").write_text(text)
        subprocess.run([os.environ["FRESHET"], "build", "p.br", "-o", "p"], cwd=folder, check=True)

        def run(**variables):
            environment = {**os.environ, "BRT_RUNTIME": "cpu", "OMP_WAIT_POLICY": "passive",
                           "TMPDIR": str(folder), **variables}
            return subprocess.run([folder / "p"], env=environment, capture_output=True, text=True,
                                  check=True)
        return run

    def test_random_programs_give_the_same_bits_as_eager_ones(self):
        first = int(os.environ.get("DIFFERENTIAL_FIRST", "0"))
        for seed in range(first, first + int(os.environ.get("COMPOUND_COUNT", "1"))):
            run = self.build(random_program(seed))
            for settings in [{"FRESHET_THREADS": "2"}, {"FRESHET_THREADS": "1", "FRESHET_ISA": "avx2"}]:
                eager = run(FRESHET_EAGER="1", **settings).stdout.splitlines()
                self.assertEqual(len(eager), 6 * 24 * 5)
                for line, pair in enumerate(zip(run(**settings).stdout.splitlines(), eager, strict=True)):
                    self.assertEqual(*pair, f"seed {seed}, function {line // 5 % 24}, line {line}")

    def test_a_compound_is_used_only_while_no_one_needs_its_temporary(self):
        # Calls this small share a batch only as a compound.
        run = self.build(KERNELS + """
            static void twice(float k, float a<>, float* ones) {
                float t<100>, u<100>, sum;
                streamRead(t, ones);
                scale(k, a, t);
                add(t, a, u);
                total(u, sum);
                if (sum < 0) streamWrite(u, ones);
                printf("%g\\n", sum);
            }
            int main() {
                float a<100>, t<100>, u<100>, ones[100];
                for (float& one : ones) one = 1;
                streamRead(a, ones);
                twice(2, a, ones);
                if (ones[0] == 1) { lift(0, a, t); split(t, u, a); }
                brook::finish();
                streamWrite(t, ones);
                printf("%g\\n", ones[99]);
            }""")
        ran = run(FRESHET_PROFILE="1")
        self.assertEqual(ran.stdout, "300\n0.5\n")
        self.assertIn("fused: add + scale + total", ran.stderr)
        self.assertNotIn("lift + split", ran.stderr)


if __name__ == "__main__":
    unittest.main()
