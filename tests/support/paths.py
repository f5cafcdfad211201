"""Paths in the repository, and an environment with the installed command on PATH."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "tests/saved"
COMMAND_ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}
