"""The tutorial's programs print what it says, and the manual's links lead somewhere."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Docs(unittest.TestCase):
    def test_tutorial(self):
        text = (ROOT / "docs/tutorial.md").read_text()
        examples = re.findall(r"```c\n(.*?)```.*?```text\n(.*?)```", text, re.DOTALL)
        self.assertEqual(len(examples), 2)
        for program, output in examples:
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder, "example.br")
                source.write_text(program)
                printed = subprocess.check_output([os.environ["FRESHET"], "run", source], text=True)
            self.assertEqual(printed.split(), output.split())

    def test_links(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


if __name__ == "__main__":
    unittest.main()
