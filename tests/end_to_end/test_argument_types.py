from pathlib import Path

import pytest
from support.paths import ROOT

import mtprep
from mtprep.text.english import detokenize, tokenize

SAVED = ROOT / "tests/saved"
INVALID_VALUES = [None, 3, b"tea", Path("train.my"), [None], [b"tea"]]


def get_text_functions():
    tagger = mtprep.load_tagger()
    return [
        *(mtprep.normalize, mtprep.sentences, mtprep.syllables, mtprep.segment, mtprep.tag),
        *(mtprep.stem, mtprep.load_stemmer().render, tagger.render, tagger.knows),
        *(tokenize, detokenize, mtprep.load_lm(SAVED / "version-1.lm").score),
        mtprep.load_translator(SAVED / "version-1.system").translate,
    ]


def get_list_functions():
    subwords = mtprep.load_subwords(SAVED / "version-1.subwords")
    return [
        *(subwords.encode, subwords.encode_ids, subwords.decode, mtprep.learn_subwords),
        mtprep.load_lm(SAVED / "version-1.lm").score_many,
        mtprep.load_translator(SAVED / "version-1.system").translate_many,
        lambda value: mtprep.score(value, ["tea"]),
        lambda value: mtprep.score(["tea"], value),
        lambda value: mtprep.score_systems(value, ["tea"]),
    ]


@pytest.mark.parametrize("value", [*INVALID_VALUES, ["tea"], []], ids=repr)
def test_text_of_another_type_raises_mtprep_error(value):
    for function in get_text_functions():
        with pytest.raises(mtprep.MtprepError, match=f"a string, got {type(value).__name__}"):
            function(value)


@pytest.mark.parametrize("value", INVALID_VALUES, ids=repr)
def test_lines_of_another_type_raise_mtprep_error(value):
    for function in get_list_functions():
        with pytest.raises(mtprep.MtprepError, match=r"must .*, got "):
            function(value)
