import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTruecaser

from mtprep.errors import MtprepError
from mtprep.text.english.tokenizer import tokenize
from mtprep.text.truecasing import Truecaser, count_casings

TEXT = "The US told us .\nAsk us for the map of Bago .\n"
WORDS = ["The", "the", "THE", "US", "us", "Bago", ".", ":", "&quot;", "(", "5", "&#124;"]
LINES = st.lists(st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join), min_size=1)


def test_only_sentence_initial_words_change():
    truecased = Truecaser(count_casings(TEXT)).truecase("The US . &quot; The end\n\nBago\nNew\n")
    assert truecased == "the US . &quot; the end\n\nBago\nNew\n"


def test_pipes_tags_and_urls_are_unchanged():
    tokens = tokenize("http://x.org/A <b c> a|b http://x.org/a |", lower=False)
    assert Truecaser(count_casings(tokens)).truecase(tokens) == tokens


@given(LINES, LINES)
def test_equals_sacremoses(training_lines, lines):
    reference_truecaser = MosesTruecaser()
    reference_truecaser.train([line.split() for line in training_lines])
    expected = [
        reference_truecaser.truecase(line, return_str=True, use_known=True) for line in lines
    ]
    truecaser = Truecaser(count_casings("\n".join(training_lines)))
    assert truecaser.truecase("\n".join(lines)).split("\n") == expected


def test_model_format_is_compatible_with_sacremoses(tmp_path):
    actual_path, reference_path = tmp_path / "mtprep", tmp_path / "sacremoses"
    Truecaser(count_casings(TEXT)).save(actual_path)
    MosesTruecaser().train(
        [line.split() for line in TEXT.splitlines()], save_to=str(reference_path)
    )
    assert "us (2/3) US (1)" in actual_path.read_text().splitlines()
    assert sorted(actual_path.read_text().splitlines()) == sorted(
        reference_path.read_text().splitlines()
    )
    assert Truecaser.load(reference_path).truecase("Us US") == "us US"


def test_malformed_model_error_includes_line_number(tmp_path):
    (tmp_path / "model").write_text("the (2/2)\nnot a model\n")
    with pytest.raises(MtprepError, match="model, line 2"):
        Truecaser.load(tmp_path / "model")


def test_tokenize_command_applies_truecaser(cli, tmp_path):
    Truecaser(count_casings(TEXT)).save(tmp_path / "model")
    tokens = cli("english", "tokenize", "--truecaser", tmp_path / "model", stdin="The US.")
    assert tokens == "the US .\n"
