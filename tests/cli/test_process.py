"""The command as a process: redirections, signals and locales."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from support.prepared_corpora import VALID_PAIRS, read_directory_contents, write_parallel_files

import mtprep
from mtprep.concurrency.adaptive import map_adaptive
from mtprep.files.directories import stage_new_directory

MTPREP = [sys.executable, "-m", "mtprep", "--quiet"]

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")


def run_shell(directory, arguments):
    command = ["sh", "-c", f'"$@" {arguments}', "sh", *MTPREP]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "arguments", ["syllables -o text < text", "syllables text >> text", "lm train -o text < text"]
)
def test_redirected_input_is_not_overwritten(tmp_path, arguments):
    (tmp_path / "text").write_text("a,b\n")
    assert "is also an input" in run_shell(tmp_path, arguments).stderr
    assert (tmp_path / "text").read_text() == "a,b\n"


def test_dev_stdout_is_appended_to(tmp_path):
    (tmp_path / "text").write_text("a,b\n")
    (tmp_path / "log").write_text("old\n")
    run_shell(tmp_path, "syllables text -o /dev/stdout >> log")
    assert (tmp_path / "log").read_text() == "old\na , b\n"


def test_results_are_utf_8_in_any_locale(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    path = tmp_path / "စာ"
    path.write_text("စာ\n", encoding="utf-8")
    assert json.loads(cli("score", path, "--ref", path, "--json"))["systems"][0]["name"] == str(
        path
    )


@pytest.mark.parametrize(
    ("name", "action", "expected_names"),
    [
        ("SIGINT", signal.SIG_DFL, []),
        ("SIGTERM", signal.SIG_DFL, []),
        ("SIGHUP", signal.SIG_DFL, []),
        ("SIGHUP", signal.SIG_IGN, ["out"]),
    ],
)
def test_signal_removes_partial_output(tmp_path, name, action, expected_names):
    signal_number = signal.Signals[name]
    with subprocess.Popen(
        [*MTPREP, "normalize", "-o", tmp_path / "out"],
        stdin=subprocess.PIPE,
        preexec_fn=partial(signal.signal, signal_number, action),
    ) as process:
        while process.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.01)
        process.send_signal(signal_number)
    assert [path.name for path in tmp_path.iterdir()] == expected_names


def test_worker_processes_leave_interrupts_to_the_main_one():
    *_, in_worker = map_adaptive(signal.getsignal, [signal.SIGINT] * 2, 2, lambda _: 1, 1)
    assert in_worker == signal.SIG_IGN


@pytest.mark.parametrize(("jobs", "started"), [(None, 3), (8, 8)])
def test_many_cores_start_few_workers_unless_asked(monkeypatch, jobs, started):
    pools = []

    def create_pool(workers):
        pools.append(workers)
        return ThreadPoolExecutor(workers)

    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    monkeypatch.setattr("mtprep.concurrency.processes._Processes", create_pool)
    assert list(map_adaptive(abs, [-1, -2, -3], jobs, lambda _: 1, 1)) == [1, 2, 3]
    assert pools == [started]


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-"])
def test_unused_closed_stream_is_not_an_error(tmp_path, closed):
    (tmp_path / "text").write_text("a,b\n")
    result = run_shell(tmp_path, f"syllables text -o out {closed}")
    assert (result.returncode, result.stderr, (tmp_path / "out").read_text()) == (0, "", "a , b\n")


@pytest.mark.parametrize(
    "arguments",
    ["syllables text >&-", "score text -r text >&-", "lm train text > /dev/full", "syllables <&-"],
)
def test_unusable_standard_stream_is_a_one_line_error(tmp_path, arguments):
    (tmp_path / "text").write_text("a,b\n")
    result = run_shell(tmp_path, arguments)
    assert result.returncode == 1
    assert result.stderr.startswith("mtprep: error: ") and result.stderr.count("\n") == 1


@pytest.mark.parametrize("arguments", ["tag in.my", "prepare in.en in.my", "lm train in.en"])
def test_write_error_removes_partial_output(tmp_path, arguments):
    write_parallel_files(
        tmp_path, "in", [(f"{en} {n}", f"{my} {n}") for n in range(9000) for en, my in VALID_PAIRS]
    )
    assert run_shell(tmp_path, f"{arguments} -o whole").returncode == 0
    before = set(tmp_path.iterdir())
    command = ["sh", "-c", f'ulimit -f 100; "$@" {arguments} -o out', "sh", *MTPREP]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.stderr == "mtprep: error: out: cannot write: File too large\n"
    assert set(tmp_path.iterdir()) == before


def test_killed_prepare_preserves_the_previous_corpus(tmp_path):
    paths, out = write_parallel_files(tmp_path, "in", VALID_PAIRS), tmp_path / "out"
    mtprep.prepare(paths, out)
    before = read_directory_contents(out)
    with subprocess.Popen([*MTPREP, "prepare", "-", "-o", out], stdin=subprocess.PIPE) as process:
        while process.poll() is None and len(list(out.iterdir())) == len(before):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert {path.name: path.read_bytes() for path in out.glob("[!.]*")} == before
    assert mtprep.prepare(paths, out).parts["train"].kept == len(VALID_PAIRS)


def test_concurrent_runs_do_not_mix_their_files(tmp_path):
    corpora = [
        write_parallel_files(tmp_path, f"in{n}", VALID_PAIRS[: n % 3 + 1]) for n in range(12)
    ]
    with ThreadPoolExecutor(4) as create_pool:
        summaries = list(create_pool.map(partial(mtprep.prepare, output=tmp_path / "out"), corpora))
    actual = read_directory_contents(tmp_path / "out")
    summary = json.loads(actual.pop("prepare.json"))
    assert summary in [item.as_json() for item in summaries]
    assert {name: hashlib.sha256(data).hexdigest() for name, data in actual.items()} == summary[
        "files"
    ]


def test_second_run_into_a_new_directory_is_rejected(tmp_path):
    with (
        pytest.raises(mtprep.MtprepError, match="not empty"),
        stage_new_directory(tmp_path, "a") as slower,
    ):
        (slower / "a").write_text("slower")
        with stage_new_directory(tmp_path, "a") as faster:
            (faster / "a").write_text("faster")
    assert read_directory_contents(tmp_path) == {"a": b"faster"}


def test_command_runs_without_a_kernel_cache(cli, monkeypatch):
    # This leaves numba one place to look, and one that applies only inside IPython.
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "IPythonCacheLocator")
    assert cli("normalize", stdin="ဘ\u1040") == "ဘ\u101d\n"


@pytest.mark.parametrize(
    "arguments", [["-q", "lm", "train"], ["lm", "-q", "train"], ["lm", "train", "-q"]]
)
def test_quiet_is_accepted_in_any_position(cli, arguments):
    assert cli.run("lm", "train", stdin="a\n").stderr
    assert cli.run(*arguments, stdin="a\n").stderr == ""


def test_only_the_initial_run_loads_the_compiler(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert "compiling" in cli.run("normalize", stdin="ကေ\n").stderr
    compiled = {path.parent.name.partition("_")[0] for path in tmp_path.rglob("*.nbc")}
    assert compiled == {"normalization", "text", "zawgyi"}
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    later = cli.run("normalize", stdin="ကေ\n")
    assert later.stdout == "ကေ\n"
    assert "compiling" not in later.stderr and "scipy.linalg" not in later.stderr


def test_truncated_kernel_cache_is_compiled_again(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cli("normalize", stdin="ကေ\n")
    # Indices and machine code are each truncated to nothing or to half.
    for index, index_path in enumerate(sorted(tmp_path.rglob("*.nbi"))):
        path = index_path.with_suffix(".1.nbc") if index % 2 else index_path
        os.truncate(path, path.stat().st_size // 2 if index % 4 < 2 else 0)
    for is_compiled in (True, False):
        result = cli.run("normalize", stdin="ကေ\n")
        assert (result.returncode, result.stdout) == (0, "ကေ\n")
        assert ("compiling" in result.stderr) == is_compiled
