"""Building and installing the kenlm package, which `pip install kenlm` cannot do.

Its source release contains C++ that an old Cython generated, and that does not compile on Python
3.13 or later. That file is generated again before the build.
"""

import logging
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from mtprep.errors import MtprepError

INSTALL_COMMAND = "mtprep lm install-kenlm"

_KENLM_VERSION = "0.3.0"
_CYTHON_REQUIREMENT = "cython>=3.3,<4"


def _run_module(arguments: list[str], directory: Path, **environment: str) -> None:
    """Run `python -m ARGUMENTS` in `directory`. Its output is shown only if it fails."""
    result = subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=directory,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        logging.getLogger(__name__).warning("%s", result.stdout.rstrip())
        raise MtprepError(
            f"cannot install kenlm: `python -m {' '.join(arguments)}` exited with status "
            f"{result.returncode}. The build needs pip, a C++ compiler, make and Python's headers"
        )


def install_kenlm(max_order: int) -> None:
    """Install kenlm into the running Python, compiled for models up to order `max_order`."""
    logging.getLogger(__name__).info("Building kenlm %s. This takes a minute.", _KENLM_VERSION)
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        source_directory = directory / f"kenlm-{_KENLM_VERSION}"
        download_command = ["pip", "download", "--no-deps", "--no-binary", "kenlm"]
        _run_module([*download_command, f"kenlm=={_KENLM_VERSION}"], directory)
        with tarfile.open(f"{source_directory}.tar.gz") as archive:
            archive.extractall(directory, filter="data")
        _run_module(["pip", "install", "--target", "cython", _CYTHON_REQUIREMENT], directory)
        _run_module(
            ["cython", "--cplus", "-3", "python/kenlm.pyx"],
            source_directory,
            PYTHONPATH=os.fspath(directory / "cython"),
        )
        install_command = ["pip", "install", "--force-reinstall", "--no-cache-dir", "."]
        _run_module(install_command, source_directory, MAX_ORDER=str(max_order))
