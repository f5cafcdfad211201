import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support.paths import ROOT

SHARED = ROOT.parent / "shared"

# The first example of a run may compile kernels, so there is no deadline.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def _find_directory(variable, default):
    """Return the directory in the environment `variable`, or else `default`.

    If it is missing, the test fails if `variable` is set or SHARED exists, and is otherwise
    skipped.
    """
    directory = Path(os.environ.get(variable, default))
    if directory.is_dir():
        return directory
    if variable in os.environ or SHARED.exists():
        pytest.fail(f"{directory} is not a directory. Check {variable}")
    pytest.skip(f"set {variable} to run this test")


@pytest.fixture(scope="session")
def data():
    """The public corpora, which are not part of the repository."""
    return _find_directory("MTPREP_DATA", SHARED / "data")


@pytest.fixture(scope="session")
def reference():
    """Outputs of Moses, KenLM and the official RIBES, which are not part of the repository."""
    return _find_directory("MTPREP_REFERENCE", SHARED / "reference")


class CommandRunner:
    """Runs the mtprep command in a subprocess."""

    def run(self, *arguments, stdin=""):
        """Run mtprep with `arguments` and `stdin`, and return the result with decoded output."""
        result = subprocess.run(
            [sys.executable, "-m", "mtprep", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            check=False,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        return result

    def __call__(self, *arguments, stdin=""):
        """Run mtprep, assert that it succeeds, and return its standard output."""
        result = self.run(*arguments, stdin=stdin)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def error(self, *arguments, stdin=""):
        """Run mtprep, assert that it exits with status 1 and one error line, and return it."""
        result = self.run("--quiet", *arguments, stdin=stdin)
        assert result.returncode == 1, result.stderr
        [line] = result.stderr.splitlines()
        assert line.startswith("mtprep: error: ")
        return line


@pytest.fixture(scope="session")
def cli():
    return CommandRunner()
