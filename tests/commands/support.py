"""What the tests of the commands share. FRESHET_BUILD names the build tree under test."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ.get("FRESHET_BUILD", ROOT / "build")).resolve()
FRESHET = BUILD / "bin" / "freshet"
BRCC = BUILD / "bin" / "brcc"
SANITIZER = os.environ.get("FRESHET_SANITIZER")
IS_SLOW_RUN = bool(os.environ.get("FRESHET_SLOW_TESTS"))

Result = subprocess.CompletedProcess[str]


def words(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines()]


class CommandTest(unittest.TestCase):
    """Each test has a folder and a cache of its own."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.cache = self.folder / "cache"
        self.env = {**os.environ, "FRESHET_CACHE_DIR": str(self.cache), "BRT_RUNTIME": "cpu"}

    def require(self, tool: str) -> None:
        if not shutil.which(tool):
            self.skipTest(f"{tool} is not installed")

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def copy_project(self, name: str) -> None:
        shutil.copytree(HERE / "projects" / name, self.folder, dirs_exist_ok=True)

    def call(self, *command: str | Path, **variables: str) -> Result:
        return subprocess.run(
            command,
            cwd=self.folder,
            env={**self.env, **variables},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=1200,
            check=False,
        )

    def succeed(self, *command: str | Path, **variables: str) -> str:
        """What the command prints."""
        result = self.call(*command, **variables)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def refuse(self, *command: str | Path, **variables: str) -> str:
        """The command's complaint."""
        result = self.call(*command, **variables)
        self.assertIn(result.returncode, (1, 2), result.stdout + result.stderr)
        return result.stderr

    def check_cpp(self, source: str, *flags: str) -> Result:
        return self.call("g++", "-fsyntax-only", "-I", BUILD / "include", *flags, source)
