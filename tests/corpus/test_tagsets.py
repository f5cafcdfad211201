import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mtprep
from mtprep import Entity, MtprepError
from mtprep.tagging import FORMATS
from mtprep.tokens import find_entities

TEXT = "သူကျောင်းသွားတယ်။\n"


def tag_text(tmp_path, text, **options):
    (tmp_path / "raw").write_bytes(text.encode())
    mtprep.tag_file(tmp_path / "raw", tmp_path / "tagged", jobs=1, **options)
    return (tmp_path / "tagged").read_bytes().decode()


def map_tags(tmp_path, tags, tagset):
    (tmp_path / "in").write_text(" ".join(f"x/{tag}" for tag in tags.split()))
    mtprep.convert(tmp_path / "in", tmp_path / "out", to="factored", tagset=tagset)
    return (tmp_path / "out").read_text().replace("x|", "").strip()


def test_tag_mapping_matches_ding_table_4(tmp_path):
    mypos = "adj ppm adv n num tn part pron punc v"
    assert map_tags(tmp_path, mypos, "upos") == "ADJ ADP ADV NOUN NUM NUM PART PRON PUNCT VERB"
    assert map_tags(tmp_path, mypos + " conj", "nova") == "a o- o n 1 1 o- n- . v o-"
    assert map_tags(tmp_path, "a- + n/o- n-/o-", "upos") == "DET X NOUN PRON"
    assert map_tags(tmp_path, "det noun-adp adp PROPN X", "nova") == "a- n/o- o- n +"
    with pytest.raises(MtprepError, match="line 1: NOVA's 'o-' is ambiguous"):
        map_tags(tmp_path, "n o-", "upos")
    with pytest.raises(MtprepError, match="'NN' has no equivalent"):
        map_tags(tmp_path, "n NN", "nova")


def test_default_model_supports_all_tagsets(cli, tmp_path):
    assert cli("tag", "--tagset", "upos", stdin=TEXT).startswith("သူ|PRON ကျောင်း|NOUN သွား|VERB")
    assert tag_text(tmp_path, TEXT, format="nova") == "သူ/n- ကျောင်း/n သွား/v တယ်/o- ။/.\n"
    assert "\tတယ်\t_\tADP\to-\t" in tag_text(tmp_path, TEXT, format="conllu", tagset="nova")
    assert mtprep.load_tagger().with_tagset("nova").tag(TEXT).tags == ["n-", "n", "v", "o-", "."]


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "words"])
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("ကမြာ်၁။a1/|[]#_&: \n\t\x1c\x85\u2028\u200b\ufeff"), max_size=20))
def test_tagger_output_round_trips(tmp_path, format, text):
    tag_text(tmp_path, TEXT + text, format=format, tagset="nova")
    sentences = mtprep.read_annotated(tmp_path / "tagged")
    expected = mtprep.load_tagger().with_tagset("nova").tag(TEXT + text)
    assert [word for sentence in sentences for word in sentence.words] == expected.words
    assert [tag for sentence in sentences for tag in sentence.tags] == expected.tags


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-A I-A E-A O S-B S-B", [("A", 0, 3), ("B", 4, 5), ("B", 5, 6)]),
        ("B-A I-A B-A I-B", [("A", 0, 2), ("A", 2, 3), ("B", 3, 4)]),
        ("I-A E-A E-A O I-A", [("A", 0, 2), ("A", 2, 3), ("A", 4, 5)]),
        ("B-A L-A U-A n", [("A", 0, 2), ("A", 2, 3)]),
    ],
)
def test_entity_spans_match_conlleval(tags, expected):
    assert (
        find_entities((index, index + 1, tag) for index, tag in enumerate(tags.split())) == expected
    )


def test_entity_model_returns_spans(tmp_path):
    (tmp_path / "corpus").write_bytes("ရန်ကုန်\tB-LOC\nမြို့\tE-LOC\nမှာ\tO\n\n".encode() * 20)
    tagger = mtprep.train_tagger(tmp_path / "corpus")
    assert tagger.tag("ရန်ကုန်မြို့မှာ").entities == [Entity("LOC", 0, 12)]
    record = json.loads(tag_text(tmp_path, "ရန်ကုန် မြို့မှာ", tagger=tagger, format="jsonl"))
    assert record["entities"] == [{"text": "ရန်ကုန် မြို့", "type": "LOC", "start": 0, "end": 13}]
    assert tag_text(tmp_path, "မှာ", tagger=tagger, format="nova") == "မှာ/O\n"
    with pytest.raises(MtprepError, match="no equivalent in upos"):
        tagger.with_tagset("upos")
