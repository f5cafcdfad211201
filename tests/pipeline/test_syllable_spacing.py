"""Files that are spaced by syllable, in each command. The sentences are model-written."""

import json
import re
from itertools import batched

import pytest
from support.prepared_corpora import read_file_lines, write_parallel_files
from support.travel import read_travel_lines, write_lines

import mtprep
from mtprep.pipeline.prepare import PrepareSettings, prepare
from mtprep.pipeline.runner import run
from mtprep.tagging.spacing import detect_syllable_spacing
from mtprep.translation.loading import load_translator

SPACED = "ဆ ရာ ဝန် က လူ နာ ကို ဆေး ရုံ ပို့ တယ် ။"
SEGMENTED = "ဆရာဝန် က လူနာ ကို ဆေးရုံ ပို့ တယ် ။"
# Its first space would be removed if it were read as spaced by syllable.
ORDINARY = "မြန် မာစာကို ကျောင်းသားတွေ နေ့တိုင်းလေ့လာကြတယ်။"
NOTE = "spaced by syllable"
RECIPE = """
[data]
train = {{ source = "train.my", target = "train.en" }}
[prepare]
source_language = "my"
{spacing}
[lm.word]
factor = "word"
language = "en"
[smt.base]
lms = ["word"]
tuning.rounds = 0
"""


def read_spaced_travel_lines():
    return [" ".join(mtprep.syllables(line)) for line in read_travel_lines("train.my")]


def test_segment_detects_each_file(cli, tmp_path):
    paths = [write_lines(tmp_path / "a.my", [SPACED]), write_lines(tmp_path / "b.my", [ORDINARY])]
    result = cli.run("segment", *paths)
    first_line, second_line = result.stdout.splitlines()
    assert first_line == SEGMENTED
    assert second_line.startswith("မြန် မာ")
    [note] = (line for line in result.stderr.splitlines() if "compiling" not in line)
    assert NOTE in note
    assert "a.my" in note


@pytest.mark.parametrize("command", ["tag", "stem"])
def test_default_equals_ignore_for_spaced_text(cli, command):
    assert cli(command, stdin=SPACED) == cli(command, "--spacing", "ignore", stdin=SPACED)


def test_explicit_spacing_disables_detection(cli):
    result = cli.run("segment", "--spacing", "boundary", stdin=SPACED)
    assert (result.stdout, result.stderr) == (f"{SPACED}\n", "")
    assert cli.run("tag", "--spacing", "boundary", "--ignore-spaces").returncode == 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_concatenated_files_are_detected_separately(tmp_path, jobs):
    ordinary = [*read_travel_lines("train.my"), ORDINARY]
    ordinary *= 100_000 // len("".join(ordinary)) + 1
    spaced = read_spaced_travel_lines() * (len(ordinary) // len(read_travel_lines("train.my")))
    lines = [*ordinary, *spaced, SPACED, *spaced, *ordinary]
    mtprep.tag_file(
        write_lines(tmp_path / "in", lines), tmp_path / "out", format="words", jobs=jobs
    )
    output = read_file_lines(tmp_path / "out")
    assert len(output) == len(lines)
    assert output[lines.index(SPACED)] == SEGMENTED
    assert output[lines.index(ORDINARY)].startswith("မြန် မာ")
    assert output[-1].startswith("မြန် မာ")


@pytest.mark.parametrize(
    "text",
    ["", "1 2 3", SEGMENTED, ORDINARY, "သူ ရေ သောက် ပြီး အိမ် ကို ပြန် သွား တယ် ။\n" * 50, "က ခ ဂ ဃ င စ ဆ ဇ"],
    ids=range(6),
)
def test_other_text_is_not_detected(text):
    assert not detect_syllable_spacing(text)


@pytest.mark.parametrize("line_count", [10, 40, 100_000])
def test_public_corpora_are_classified_in_sections(data, line_count):
    for path in [*data.glob("*/*.my"), *data.glob("mypos/*.txt"), *data.glob("mono/*.txt")]:
        lines = re.sub(r"/[a-z]+\|?", " ", path.read_text("utf-8")).splitlines()
        sections = [*batched(lines, line_count, strict=False)][:100]
        results = {
            bool(detect_syllable_spacing("\n".join(lines))) for lines in sections[:-1] or sections
        }
        assert results == {path.parent.name == "books"}, path


def test_prepare_detects_each_input(tmp_path, caplog):
    spaced = write_parallel_files(tmp_path, "spaced", [("The doctor sent him there.", SPACED)])
    ordinary = write_parallel_files(tmp_path, "ordinary", [("They study Burmese.", ORDINARY)])
    output, settings = tmp_path / "corpus", PrepareSettings(drop_overlap=False)
    summary = prepare(ordinary, output, shards=[spaced], test=spaced, settings=settings)
    first_line, second_line = read_file_lines(output / "train.word.my")
    assert first_line.startswith("မြန် မာ")
    assert [second_line] == read_file_lines(output / "test.word.my") == [SEGMENTED]
    assert read_file_lines(output / "test.text.my") == [SPACED.replace(" ", "")]
    assert summary.spacing == "boundary"
    assert caplog.text.count("spaced.my: the Myanmar is spaced") == caplog.text.count(NOTE) == 2


def test_prepare_default_equals_ignore_with_sampled_splits(tmp_path):
    pairs = list(zip(read_travel_lines("train.en"), read_spaced_travel_lines(), strict=True))
    paths = write_parallel_files(tmp_path, "in", pairs)
    detected, explicit = (
        prepare(paths, tmp_path / spacing, settings=PrepareSettings(spacing=spacing, test_size=20))
        for spacing in ("auto", "ignore")
    )
    assert detected.spacing == "ignore"
    for name in ("train.my", "test.my", "test.text.my"):
        assert detected.files[name] == explicit.files[name]


def test_check_reports_spacing_and_win_fonts(cli, tmp_path):
    path = write_lines(tmp_path / "in.my", [SPACED, "aus;Zl;wifygw,f", SPACED])
    report = mtprep.check(path)["parts"]["train"]
    assert report["spacing"] == {"syllables": {"count": 2, "lines": [1, 3]}}
    assert report["encoding"]["win_fonts"] == {"count": 1, "lines": [2]}
    assert NOTE in cli("check", path)
    report = mtprep.check(write_lines(path, [SEGMENTED]))["parts"]["train"]
    assert report["spacing"]["syllables"]["count"] == 0


def test_file_entirely_in_win_font_is_reported(tmp_path):
    pairs = [("Thank you very much.", "aus;Zl;wifygw,f"), ("How are you today?", "aeaumif;vm;/")]
    paths = write_parallel_files(tmp_path, "in", pairs)
    assert mtprep.check(paths[1])["parts"]["train"]["encoding"]["win_fonts"]["lines"] == [1, 2]
    with pytest.raises(mtprep.MtprepError, match=r"in\.my: is typed in a Win font"):
        prepare(paths, tmp_path / "corpus")


def test_recipe_stores_detected_spacing_and_resumes_older_runs(tmp_path):
    write_lines(tmp_path / "train.my", read_spaced_travel_lines())
    write_lines(tmp_path / "train.en", read_travel_lines("train.en"))
    recipe_path, run_directory = tmp_path / "recipe.toml", tmp_path / "run"

    def run_recipe(spacing):
        recipe_path.write_text(RECIPE.format(spacing=spacing), "utf-8")
        return run(recipe_path, run_directory).steps_done

    run_recipe('spacing = "boundary"')
    assert load_translator(run_directory).text.spacing == "boundary"
    # An older run has no record of detect_spacing.
    manifest_path = run_directory / "run.json"
    current_manifest = manifest_path.read_bytes()
    manifest = json.loads(current_manifest)
    del manifest["steps"]["prepare"]["settings"]["detect_spacing"]
    manifest_path.write_text(json.dumps(manifest))
    assert run_recipe("") == []
    manifest_path.write_bytes(current_manifest)
    assert "prepare" in run_recipe("")
    assert load_translator(run_directory).text.spacing == "ignore"
