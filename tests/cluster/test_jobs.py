"""Whole jobs under mpirun: their traffic, their memory, and the death of a rank."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

# Runs a rank, and then prints the most memory that it used, in MB. It does so in one write, since the
# ranks' output is interleaved.
MEASURE = """import os, resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
os.write(1, b"peak %d\\n" % (resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024))"""
NOTE_PID = 'echo $$ > "rank$OMPI_COMM_WORLD_RANK.pid"; exec "$@"'


class Jobs(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        source = Path(__file__).with_name("job.br")
        subprocess.run([os.environ["FRESHET"], "build", source, "-o", "job"], cwd=cls.folder, check=True)

    def call(self, *command, **variables):
        environment = {**os.environ, "BRT_RUNTIME": "cpu", **variables}
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True,
                              text=True, timeout=120, check=False)

    def test_halos_are_exchanged_once_a_batch_and_change_no_bit(self):
        alone = self.call("./job", FRESHET_CLUSTER="0")
        ranks = self.call("mpirun", "-n", "2", "./job", FRESHET_PROFILE="1")
        self.assertEqual(ranks.stdout, alone.stdout)
        # Three batches of 32 steps. The first has its halos from the upload; each other one sends
        # 32 rows of u each way, and none of k.
        self.assertIn(f"2 exchanges: 4 messages, {4 * 32 * 400} bytes", ranks.stderr)

    def test_no_rank_holds_the_whole_of_a_large_stream(self):
        ran = self.call("mpirun", "-n", "4", sys.executable, "-c", MEASURE, "./job", "large")
        self.assertIn("1056\n", ran.stdout)
        peaks = [int(peak) for peak in re.findall(r"peak (\d+)", ran.stdout)]
        self.assertEqual(len(peaks), 4, ran.stdout + ran.stderr)
        if "FRESHET_SANITIZER" in os.environ:
            self.skipTest("a sanitizer keeps freed memory")
        self.assertLess(max(peaks), 512 / 4 + 128)

    def test_a_rank_that_dies_ends_the_job(self):
        ran = self.call("mpirun", "-n", "2", "sh", "-c", NOTE_PID, "sh", "./job", "kill")
        self.assertNotEqual(ran.returncode, 0)
        self.assertRegex(ran.stdout + ran.stderr, r"rank 1\b.*signal 9")

    def test_an_unavailable_device_is_named(self):
        ran = self.call("mpirun", "-n", "2", "./job", BRT_RUNTIME="cuda:99")
        self.assertEqual(ran.returncode, 1)
        self.assertIn("'cuda:99' is unavailable", ran.stderr)


if __name__ == "__main__":
    unittest.main()
