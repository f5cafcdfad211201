"""The rules for resuming a run, tested with small stub steps."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from mtprep.errors import MtprepError
from mtprep.files.manifest import RUN_SUMMARIES
from mtprep.pipeline import run_directory
from mtprep.pipeline.run_directory import open_run_directory
from mtprep.pipeline.step import Step, StepResult


@dataclass
class RepeatResult(StepResult):
    times: int

    def build_record(self):
        return {"times": self.times}

    @classmethod
    def parse_record(cls, record):
        return cls(record["times"])

    def update_scores(self, scores):
        pass


def run_chain(root, times=2, file="out", during_repeat=lambda: None, force=False):
    """Run upper -> repeat, and an independent step. Return the executed steps."""
    source, run = Path(root, "input"), Path(root, "run")

    def write_uppercase(output):
        (output / "out").write_text(source.read_text().upper())

    def write_repeated(output):
        (output / file).write_text("half")
        during_repeat()
        (output / file).write_text((run / "upper/out").read_text() * times)
        return RepeatResult(times)

    settings = {"times": times, "file": file, "a tuple": (1, 2)}
    steps = [
        Step(directory=run / "upper", action=write_uppercase, settings={}, inputs={"text": source}),
        Step(
            directory=run / "repeat",
            action=write_repeated,
            result_type=RepeatResult,
            settings=settings,
            dependencies=[run / "upper/out"],
        ),
        Step(directory=run / "independent", action=lambda _: None, settings={}),
    ]
    with open_run_directory(run, steps, force) as directory:
        assert [directory.update_step(step) for step in steps] == [None, RepeatResult(times), None]
    assert (run / "repeat" / file).read_text() == source.read_text().upper() * times
    return directory.executed_steps


@pytest.fixture
def new_project(tmp_path):
    (tmp_path / "input").write_text("ab")
    return tmp_path


@pytest.fixture
def finished_project(new_project):
    assert run_chain(new_project) == ["upper", "repeat", "independent"]
    return new_project


def raise_keyboard_interrupt():
    raise KeyboardInterrupt


def test_changed_mtime_or_location_reruns_nothing(finished_project, tmp_path_factory):
    os.utime(finished_project / "input", (1, 1))
    assert run_chain(finished_project.rename(tmp_path_factory.mktemp("moved") / "here")) == []


def test_changed_content_is_detected_with_equal_size_and_mtime(finished_project):
    before = (finished_project / "input").stat()
    (finished_project / "input").write_text("cd")
    os.utime(finished_project / "input", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run_chain(finished_project) == ["upper", "repeat"]


def test_unchanged_output_does_not_rerun_dependents(finished_project):
    (finished_project / "input").write_text("AB")
    assert run_chain(finished_project) == ["upper"]


def test_changed_setting_reruns_only_the_affected_step(finished_project):
    assert run_chain(finished_project, times=3) == ["repeat"]
    assert run_chain(finished_project, times=2) == ["repeat"]


def test_new_mtprep_version_reruns_all_steps(finished_project, monkeypatch):
    monkeypatch.setattr(run_directory, "__version__", "99")
    assert run_chain(finished_project) == ["upper", "repeat", "independent"]


def test_deleted_output_is_regenerated(finished_project):
    (finished_project / "run/repeat/out").unlink()
    assert run_chain(finished_project) == ["repeat"]


def test_edited_output_is_replaced_only_with_force(finished_project):
    (finished_project / "run/upper/out").write_text("XY")
    with pytest.raises(MtprepError, match="upper/out: has been changed since the run wrote it"):
        run_chain(finished_project)
    assert (finished_project / "run/upper/out").read_text() == "XY"
    assert run_chain(finished_project, force=True) == ["upper"]


def test_users_file_with_the_name_of_a_new_output_is_replaced_only_with_force(finished_project):
    (finished_project / "run/repeat/new").write_text("user data")
    with pytest.raises(MtprepError, match="repeat/new: already exists, and no run wrote it"):
        run_chain(finished_project, file="new")
    assert [(finished_project / "run/repeat" / name).read_text() for name in ("new", "out")] == [
        "user data",
        "ABAB",
    ]
    assert run_chain(finished_project, file="new", force=True) == ["repeat"]


def test_rerun_removes_old_outputs_and_preserves_user_files(finished_project):
    (finished_project / "run/repeat/notes").write_text("user data")
    run_chain(finished_project, file="new")
    assert sorted(path.name for path in (finished_project / "run/repeat").iterdir()) == [
        "new",
        "notes",
    ]


def test_interrupt_leaves_no_partial_output_and_resumes(new_project):
    with pytest.raises(KeyboardInterrupt):
        run_chain(new_project, during_repeat=raise_keyboard_interrupt)
    assert list((new_project / "run").rglob("out")) == [new_project / "run/upper/out"]
    assert run_chain(new_project) == ["repeat", "independent"]


def test_interrupted_run_removes_stale_scores(finished_project):
    with open_run_directory(finished_project / "run", []) as directory:
        directory.write_summaries(lambda path: [(path / name).touch() for name in RUN_SUMMARIES])
    assert (finished_project / "run/scores.json").exists()
    (finished_project / "input").write_text("cd")
    with pytest.raises(KeyboardInterrupt):
        run_chain(finished_project, during_repeat=raise_keyboard_interrupt)
    assert not (finished_project / "run/scores.json").exists()
    assert run_chain(finished_project) == ["repeat"]


def test_sigkill_releases_lock_and_run_resumes(new_project):
    script = (
        "import os, runpy, sys\n"
        "run_chain = runpy.run_path(sys.argv[1])['run_chain']\n"
        "run_chain(sys.argv[2], during_repeat=lambda: os.kill(os.getpid(), 9))"
    )
    killed = subprocess.run([sys.executable, "-c", script, __file__, new_project], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert not (new_project / "run/repeat").exists()
    assert run_chain(new_project) == ["repeat", "independent"]


def test_concurrent_run_is_rejected_without_side_effects(new_project):
    def start_second_run():
        with pytest.raises(MtprepError, match="another run is using this directory"):
            run_chain(new_project, times=5)

    assert run_chain(new_project, during_repeat=start_second_run) == [
        "upper",
        "repeat",
        "independent",
    ]


@pytest.mark.parametrize("name", ["scores.json", "upper"])
def test_files_that_no_run_wrote_are_not_replaced(new_project, name):
    (new_project / "run").mkdir()
    (new_project / "run" / name).write_text("user data")
    with pytest.raises(MtprepError, match=f"{name}: already exists"):
        run_chain(new_project)
    assert [path.read_text() for path in (new_project / "run").iterdir()] == ["user data"]


def test_output_must_be_a_directory(new_project):
    (new_project / "run").write_text("user data")
    with pytest.raises(MtprepError, match="run: is a file"):
        run_chain(new_project)


def test_input_inside_step_directory_is_rejected(finished_project):
    (finished_project / "input").unlink()
    (finished_project / "input").symlink_to(finished_project / "run/upper/out")
    with pytest.raises(MtprepError, match="is an input, but the run writes there"):
        run_chain(finished_project)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"format": "mtprep run", "version": 2}, "newer mtprep"),
        ({"format": "mtprep run", "version": 1, "steps": {"upper": {}}}, "is corrupt"),
        ([], "is not the record of a run"),
    ],
)
def test_invalid_manifest_is_rejected_and_not_overwritten(finished_project, state, message):
    (finished_project / "run/run.json").write_text(json.dumps(state))
    with pytest.raises(MtprepError, match=message):
        run_chain(finished_project)
    assert json.loads((finished_project / "run/run.json").read_text()) == state


def test_edited_result_in_manifest_reruns_the_step(finished_project):
    path = finished_project / "run/run.json"
    state = json.loads(path.read_text())
    state["steps"]["repeat"]["result"] = {"times": 7}
    path.write_text(json.dumps(state))
    assert run_chain(finished_project) == ["repeat"]


def test_result_of_undeclared_type_raises_type_error(tmp_path):
    step = Step(directory=tmp_path / "repeat", action=lambda _: RepeatResult(2), settings={})
    with pytest.raises(TypeError, match=r"step repeat returned .*RepeatResult.*, expected None"):
        step.run_action(tmp_path)
