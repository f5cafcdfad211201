"""Tests of `download`, against a local HTTP server."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest

import mtprep
from mtprep import MtprepError
from mtprep.corpus.datasets.catalog import CORPORA, Corpus, RemoteFile


@pytest.fixture
def server_directory(tmp_path):
    (tmp_path / "served/o/r/c").mkdir(parents=True)
    return tmp_path / "served"


@pytest.fixture
def mirror(server_directory, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=server_directory)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def create_remote_file(name, content):
    return RemoteFile(name, hashlib.sha256(content).hexdigest())


@pytest.fixture
def toy_corpus(server_directory, monkeypatch):
    (server_directory / "o/r/c/there").write_bytes(b"text")
    corpus = Corpus(
        "Toy", "made up", "MIT", "o/r", "c", "", {"here": create_remote_file("there", b"text")}
    )
    monkeypatch.setitem(CORPORA, "toy", corpus)
    return corpus


def test_download_fetches_once_and_logs_license(
    toy_corpus, server_directory, mirror, tmp_path, caplog
):
    directory = mtprep.download("toy", tmp_path / "data", mirror=mirror)
    assert (directory / "here").read_bytes() == b"text"
    assert "Licence: MIT" in caplog.text
    assert "Licence: MIT" in (directory / "SOURCE.txt").read_text()
    (server_directory / "o/r/c/there").unlink()
    assert mtprep.download("toy", tmp_path / "data", mirror=mirror) == tmp_path / "data/toy"
    (directory / "here").write_bytes(b"edited")
    with pytest.raises(MtprepError, match="is not the published file"):
        mtprep.download("toy", tmp_path / "data", mirror=mirror)
    assert (directory / "here").read_bytes() == b"edited"


def test_download_extracts_files_from_archive(
    toy_corpus, server_directory, mirror, tmp_path, monkeypatch
):
    path = server_directory / "o/r/c/all.zip"
    with ZipFile(path, "w") as archive:
        archive.writestr("there", b"text")
    CORPORA["toy"] = toy_corpus._replace(archive=create_remote_file("all.zip", path.read_bytes()))
    monkeypatch.setenv("MTPREP_DATA", str(tmp_path / "public"))
    (server_directory / "o/r/c/there").unlink()
    mtprep.download("toy", mirror=mirror)
    assert (tmp_path / "public/toy/here").read_bytes() == b"text"


def test_checksum_mismatch_or_404_writes_no_file(toy_corpus, server_directory, mirror, tmp_path):
    (server_directory / "o/r/c/there").write_bytes(b"tex")
    with pytest.raises(MtprepError, match="there: has the wrong checksum"):
        mtprep.download("toy", tmp_path / "data", mirror=mirror)
    (server_directory / "o/r/c/there").unlink()
    with pytest.raises(MtprepError, match="the server answered 404"):
        mtprep.download("toy", tmp_path / "data", mirror=mirror)
    assert not list((tmp_path / "data/toy").iterdir())


@pytest.mark.parametrize("name", ["books", "myner"])
def test_download_command_writes_layout_for_recipes(
    cli, data, server_directory, mirror, tmp_path, name
):
    corpus = CORPORA[name]
    directory = server_directory / corpus.repository / corpus.commit / corpus.directory
    directory.mkdir(parents=True)
    for local_name, remote_file in corpus.files.items():
        (directory / remote_file.name).symlink_to((data / name / local_name).absolute())
    cli("download", name, "-o", tmp_path / "data", "--mirror", mirror)
    for path in (data / name).iterdir():
        assert (tmp_path / "data" / name / path.name).read_bytes() == path.read_bytes()
    assert f"Licence: {corpus.license}" in cli("download")
