"""Import and export of Moses models."""

import gzip
import shutil
import subprocess

import pytest
from support.toy_models import create_toy_model

import mtprep

SENTENCES = ["a b c", "c d a b", "", "b b unseen a"]


@pytest.fixture
def ini_path(tmp_path):
    return create_toy_model(tmp_path, 0).ini_path


def decode_n_best_lists(model):
    return list(mtprep.load_translator(model).n_best(SENTENCES, 5, "factors"))


def replace_in_file(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize("reordering_type", ["hier-mslr-bidirectional-fe", "wbe-msd-backward-f"])
def test_import_and_export_preserve_scores(tmp_path, reordering_type, cli):
    ini_path = create_toy_model(tmp_path, 0, reordering_type).ini_path
    cli("smt", "import", "--model", ini_path, "-o", tmp_path / "imported")
    cli("smt", "export", "--model", tmp_path / "imported", "-o", tmp_path / "exported")
    original = decode_n_best_lists(ini_path)
    assert decode_n_best_lists(tmp_path / "imported") == original
    for before, after in zip(original, decode_n_best_lists(tmp_path / "exported"), strict=True):
        expected_scores = [translation.score for translation in before]
        assert [translation.score for translation in after] == pytest.approx(
            expected_scores, abs=1e-4
        )


@pytest.mark.skipif(not shutil.which("moses"), reason="needs moses on PATH")
@pytest.mark.parametrize(
    "reordering_type", ["hier-mslr-bidirectional-fe", "wbe-msd-bidirectional-fe"]
)
def test_moses_binary_reproduces_scores_of_exported_model(tmp_path, reordering_type):
    # Moses does not score the end of the sentence after an empty phrase.
    translator = mtprep.load_translator(
        create_toy_model(tmp_path, 0, reordering_type, min_target_length=1).ini_path
    )
    mtprep.export_moses(translator, tmp_path / "out")
    command = ["moses", "-f", "moses.ini", "-search-algorithm", "0", "-n-best-list", "-", "1"]
    text = "".join(f"{sentence}\n" for sentence in SENTENCES[:2])
    output = subprocess.check_output(command, cwd=tmp_path / "out", input=text, text=True)
    expected = [
        translations[0].score for translations in translator.n_best(SENTENCES[:2], 1, "tokens")
    ]
    scores = [float(line.split("|||")[3]) for line in output.splitlines()]
    assert scores == pytest.approx(expected, abs=1e-3)


def test_import_accepts_gzip_crlf_bom_comments_and_extra_fields(ini_path):
    expected, phrases = decode_n_best_lists(ini_path), ini_path.with_name("phrases")
    lines = [f"{line} ||| 0-0 ||| 1 1 1 ||| |||" for line in phrases.read_text().splitlines()]
    ini_path.with_name("phrases.gz").write_bytes(gzip.compress("\r\n".join(["", *lines]).encode()))
    phrases.unlink()
    text = f"# Tuned.\n[threads]\n4\n[mapping]\n0 T 0\n\n{ini_path.read_text()}"
    ini_path.write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert decode_n_best_lists(ini_path) == expected


def test_n_best_output_omits_features_absent_from_model(ini_path, cli):
    lines = [
        line
        for line in ini_path.read_text().splitlines()
        if not line.startswith(("Lex", "KEN", "LM", "PhraseP"))
    ]
    ini_path.write_text("\n".join(lines))
    output = cli("translate", "-m", ini_path, "--tokenized", "--n-best", 1, stdin="a")
    features = output.split("|||")[2]
    assert [word for word in features.split() if "=" in word] == [
        "Distortion0=",
        "WordPenalty0=",
        "TM=",
    ]


def test_single_error_lists_all_unsupported_settings(ini_path, cli):
    replace_in_file(
        ini_path, "Distortion\n", "Distortion sparse=1\nOpSequenceModel path=x\nGeneration\n"
    )
    replace_in_file(
        ini_path, "[feature]", "[xml-input]\nexclusive\n[mapping]\n0 T 0\n0 G 0\n[feature]"
    )
    error = cli.error("translate", "--model", ini_path)
    for item in ("sparse=1", "OpSequenceModel (line 13)", "Generation", "[xml-input]", "0 G 0"):
        assert item in error


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("moses.ini", "PhraseDictionaryMemory", "ProbingPT", "does not support ProbingPT"),
        ("moses.ini", "-allff", "-collapseff", "does not support LexicalReordering type="),
        ("moses.ini", "output-factor=0,1", "input-factor=0,1", "does not support .*input-factor"),
        ("moses.ini", "path=phrases", "path=missing", "line 8: there is no file .*missing"),
        ("moses.ini", " num-features=2", "", "line 8: needs num-features="),
        ("moses.ini", "num-features=2", "num-features=0", "line 8: num-features must be .*got 0"),
        ("moses.ini", " num-features=2", " num-features=2 table-limit=x", "line 8: expected a num"),
        ("moses.ini", "LM0= ", "LM0= 1 ", "line 10: LM0 needs 1 number.*got 2"),
        ("moses.ini", "LM0= ", "LM0= x", "line 14: expected a number"),
        ("moses.ini", "LM0= ", "LM0= nan #", "weights must be numbers .*got nan for LM0"),
        ("moses.ini", "LM0= ", "LM7= ", "line 14: no feature is named LM7"),
        ("moses.ini", "[weight]", "KENLM name=LM0 path=0.arpa\n[weight]", "two .* named LM0"),
        ("moses.ini", "factor=1 ", "factor=2 ", "factor 2, which the table lacks"),
        ("moses.ini", "[distortion-limit]\n", "", "line 1: is not a moses.ini"),
        ("moses.ini", "output-factor=0,1", "", "phrases, line .*should have 1 factor"),
        ("phrases", "\nb ||| ", "\nb ", "phrases, line 3: expected source"),
        ("phrases", "\nb |||", " 0.5\nb |||", "phrases, line 2: expected .* 2 probabilities"),
        ("orders", "||| 0.", "||| -0.", "orders, line 1: expected .* 6 probabilities"),
    ],
)
def test_invalid_model_error_includes_location_and_cause(ini_path, file, old, new, message):
    replace_in_file(ini_path.with_name(file), old, new)
    with pytest.raises(mtprep.MtprepError, match=message):
        mtprep.load_translator(ini_path)


def test_output_cannot_overwrite_model_file_or_non_empty_directory(ini_path, cli):
    assert "is also an input" in cli.error(
        "translate", "-m", ini_path, "-o", ini_path.with_name("phrases")
    )
    assert "is not empty" in cli.error("smt", "export", "-m", ini_path, "-o", ini_path.parent)
