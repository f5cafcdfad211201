"""Pickling taggers for worker processes, sharded inputs, and a local Dask cluster."""

import gzip
import json
import multiprocessing
import os
import pickle
import shutil
import signal
import threading
import time
from operator import attrgetter

import pytest
from distributed import LocalCluster
from support.paths import ROOT
from support.travel import TRAVEL, read_travel_lines, write_lines

import mtprep

SAVED_TAGGER = ROOT / "tests/saved/version-1.tagger"
LINES = read_travel_lines("train.my")


@pytest.fixture(scope="module")
def process_pool():
    """One spawned worker, which inherits no loaded model from this process."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(os.getpid) != os.getpid()
        yield pool


def test_taggers_are_pickled_by_path_and_loaded_once():
    saved_tagger = mtprep.load_tagger(SAVED_TAGGER)
    modified_tagger = saved_tagger.with_dictionary({"မြသီ": "v"}).with_tagset("upos")
    for tagger in (mtprep.load_tagger(), saved_tagger, modified_tagger, mtprep.load_stemmer()):
        pickled = pickle.dumps(tagger)
        assert len(pickled) < 1000
        assert pickle.loads(pickled) is pickle.loads(pickled)
        assert pickle.loads(pickled).render("မြသီလာတယ်") == tagger.render("မြသီလာတယ်")


def test_tagger_is_sent_to_another_process_by_value_if_its_file_changed(process_pool, tmp_path):
    path = shutil.copy(SAVED_TAGGER, tmp_path / "model")
    tagger = mtprep.load_tagger(path)
    pickled_by_path = pickle.dumps(tagger)
    shutil.copy(SAVED_TAGGER.with_name("version-1-layers.tagger"), path)
    assert process_pool.apply(attrgetter("model.card"), [tagger]) == tagger.model.card
    with pytest.raises(mtprep.MtprepError, match="different in a worker"):
        process_pool.apply(pickle.loads, [pickled_by_path])


def test_tagger_gives_same_result_in_another_process(process_pool):
    tagger = mtprep.load_tagger()
    actual = process_pool.map(tagger.tag, LINES[:20])
    assert actual == list(map(tagger.tag, LINES[:20])) and actual[0].words


def test_tagged_shards_are_concatenated_or_written_to_separate_files(cli, tmp_path):
    lines_by_name = {"a.my": LINES[:3], "empty.my": [], "c.my": LINES[3:5]}
    shards = [write_lines(tmp_path / name, lines) for name, lines in lines_by_name.items()]
    assert cli("tag", *shards) == "".join(f"{mtprep.tag(line)}\n" for line in LINES[:5])
    mtprep.tag_file(shards, f"{tmp_path}/out/")
    for name, lines in lines_by_name.items():
        output_text = (tmp_path / "out" / name).read_text("utf-8")
        assert output_text.splitlines() == [str(mtprep.tag(line)) for line in lines]
    with pytest.raises(mtprep.MtprepError, match="is also an input"):
        mtprep.tag_file(shards, tmp_path)
    with pytest.raises(mtprep.MtprepError, match=r"two inputs are named a\.my"):
        mtprep.tag_file([shards[0], tmp_path / "out/a.my"], f"{tmp_path}/other/")


def test_shard_output_does_not_overwrite_dictionary(cli, tmp_path):
    (tmp_path / "raw").mkdir()
    shard, dictionary_path = (
        write_lines(tmp_path / name, ["မြသီ"]) for name in ("raw/a.txt", "a.txt")
    )
    assert "is also an input" in cli.error(
        "tag", shard, "--dictionary", dictionary_path, "-o", tmp_path
    )


def test_shards_are_prepared_as_one_corpus(cli, tmp_path):
    english = read_travel_lines("train.en")
    write_lines(tmp_path / "1.en", english[:300])
    (tmp_path / "1.my.gz").write_bytes(gzip.compress("\n".join(LINES[:300]).encode()))
    rows = [
        *map("\t".join, zip(english[300:], LINES[300:], strict=True)),
        f"{english[0]}\t{LINES[0]}",
    ]
    table = write_lines(tmp_path / "2.tsv", rows)
    cli("prepare", "--shards", tmp_path / "1.en", table, tmp_path / "1.my.gz", "-o", tmp_path / "a")
    mtprep.prepare((TRAVEL / "train.en", TRAVEL / "train.my"), tmp_path / "b")
    for name in ("train.en", "train.my"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    last_record = json.loads((tmp_path / "a/dropped.jsonl").read_text("utf-8").splitlines()[-1])
    assert (last_record["file"], last_record["line"], last_record["reason"]) == (
        str(table),
        len(rows),
        "duplicate",
    )
    assert "has no .my file" in cli.error(
        "prepare", "--shards", tmp_path / "1.en", "-o", tmp_path / "c"
    )


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        yield cluster


def test_cluster_output_is_unchanged_when_worker_is_killed(cluster, tmp_path):
    text = (TRAVEL / "train.my").read_bytes() * 100
    os.mkfifo(pipe := tmp_path / "pipe")
    killed_pid = next(iter(cluster.workers.values())).pid

    def write_input_and_kill_worker():
        with pipe.open("wb") as stream:
            stream.write(text)
            while not cluster.scheduler.n_tasks > 2:
                time.sleep(0.01)
            os.kill(killed_pid, signal.SIGKILL)
            stream.write(text)

    threading.Thread(target=write_input_and_kill_worker, daemon=True).start()
    mtprep.tag_file(pipe, tmp_path / "tagged", scheduler=cluster.scheduler_address)
    assert (tmp_path / "tagged").read_bytes() == mtprep.load_tagger().render(text.decode()) * 2
    assert killed_pid not in [worker.pid for worker in cluster.workers.values()]


def test_cluster_prepare_matches_local_prepare(cli, cluster, tmp_path):
    arguments = [
        "prepare",
        TRAVEL / "train.en",
        TRAVEL / "train.my",
        "--stem",
        "--dev-size",
        20,
        "-o",
    ]
    cli(*arguments, tmp_path / "distributed", "--scheduler", cluster.scheduler_address)
    cli(*arguments, tmp_path / "local")
    for file in (tmp_path / "local").iterdir():
        assert file.read_bytes() == (tmp_path / "distributed" / file.name).read_bytes()


def test_worker_error_is_one_line_with_location(cli, cluster, tmp_path):
    source = write_lines(tmp_path / "in.my", ["က", "-DOCSTART-"])
    arguments = ["tag", source, "--segmented", "--format", "conll"]
    assert cli.error(*arguments, "--scheduler", cluster.scheduler_address) == cli.error(*arguments)
    assert "cannot reach a Dask scheduler" in cli.error(
        *arguments, "--scheduler", "nonsense://here"
    )
