"""Downloading public corpora, into the layout that recipes expect."""

import logging
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pooch

from mtprep.corpus import DATA_VARIABLE
from mtprep.corpus.datasets.catalog import CORPORA, DEFAULT_MIRROR, Corpus, RemoteFile
from mtprep.errors import MtprepError, validate_choice
from mtprep.files import StrPath, compute_file_digest
from mtprep.files.writing import atomic_write, validate_writable_path
from mtprep.progress import track_progress

logger = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 30


def _download_file(base_url: str, remote_file: RemoteFile, cache_directory: str) -> Path:
    pooch.get_logger().setLevel(logging.WARNING)
    url, downloader = base_url + remote_file.name, pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
    try:
        return Path(
            pooch.retrieve(url, remote_file.checksum, path=cache_directory, downloader=downloader)
        )
    except OSError as error:  # The exceptions of `requests` are subclasses of OSError.
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = (
            f"the server answered {status}" if status else error.strerror or type(error).__name__
        )
        raise MtprepError(f"cannot download: {reason}", url) from error
    except ValueError as error:
        message = (
            f"has the wrong checksum and was discarded: expected SHA-256 {remote_file.checksum}"
        )
        raise MtprepError(message, url) from error


def _fetch_content(
    corpus: Corpus, remote_file: RemoteFile, mirror: str, cache_directory: str
) -> bytes:
    base_url = f"{mirror.rstrip('/')}/{corpus.repository}/{corpus.commit}/{corpus.directory}"
    if corpus.archive is None:
        return _download_file(base_url, remote_file, cache_directory).read_bytes()
    # pooch caches the archive, so it is downloaded once.
    with ZipFile(_download_file(base_url, corpus.archive, cache_directory)) as archive:
        return archive.read(remote_file.name)


def download(name: str, output: StrPath | None = None, *, mirror: str = DEFAULT_MIRROR) -> Path:
    """Download the corpus `name` into the directory `output`/`name`, and return that path.

    Existing files are verified and never overwritten.

    output: defaults to the value of MTPREP_DATA, or else "data".
    mirror: the base URL of a server with the same paths as GitHub.
    """
    validate_choice("name", name, CORPORA)
    corpus, directory = CORPORA[name], Path(output or os.environ.get(DATA_VARIABLE) or "data", name)
    notice = (
        f"{name}: {corpus.content}; {corpus.attribution}.\n"
        f"Source: https://github.com/{corpus.repository}\nLicence: {corpus.license}\n"
    )
    logger.warning("%s", notice.strip())
    missing_files = {}
    for local_name, remote_file in corpus.files.items():
        if not (directory / local_name).exists():
            missing_files[directory / local_name] = remote_file
        elif compute_file_digest(directory / local_name) != remote_file.checksum:
            raise MtprepError(
                f"is not the published file: expected SHA-256 {remote_file.checksum}. "
                "Move or delete it",
                directory / local_name,
            )
    with (
        TemporaryDirectory() as cache_directory,
        track_progress(name, len(missing_files), "file") as update_progress,
    ):
        for path, remote_file in missing_files.items():
            validate_writable_path(path)
            content = _fetch_content(corpus, remote_file, mirror, cache_directory)
            with atomic_write(path) as stream:
                stream.write(content)
            update_progress(1)
    if not (directory / "SOURCE.txt").exists() and missing_files:
        with atomic_write(directory / "SOURCE.txt") as stream:
            stream.write(notice.encode())
    return directory
