"""`score-pairs`, `score_pairs` and `score_pair_files`."""

import json

import pytest
from support.travel import TRAVEL, read_travel_lines, save_tiny_bert, write_lines

import mtprep
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.zawgyi.synthesis import encode_zawgyi

PATHS = (TRAVEL / "dev.en", TRAVEL / "dev.my")
ENGLISH, MYANMAR = read_travel_lines("dev.en"), read_travel_lines("dev.my")


def score_to_text(paths, output, **options):
    mtprep.score_pair_files(paths, output, **options)
    return output.read_text("utf-8")


def test_command_prints_the_scores_of_the_function(cli):
    scores = list(
        map(float, cli("score-pairs", "-", PATHS[0], stdin=PATHS[1].read_bytes()).split())
    )
    assert scores == pytest.approx(mtprep.score_pairs(ENGLISH, MYANMAR), abs=1e-4)
    assert 0.5 <= sorted(scores)[1] <= max(scores) <= 1


def test_table_and_both_file_orders_give_the_same_scores(tmp_path):
    rows = [
        f"{my}\t{index}\t{en}" for index, (en, my) in enumerate(zip(ENGLISH, MYANMAR, strict=True))
    ]
    table = write_lines(tmp_path / "table.tsv", ["Burmese\tid\tEnglish", *rows])
    expected = score_to_text(PATHS, tmp_path / "scores")
    assert expected.count("\n") == len(ENGLISH)
    assert score_to_text(PATHS[::-1], tmp_path / "scores") == expected
    assert score_to_text(table, tmp_path / "scores") == expected
    assert score_to_text(table, tmp_path / "scores", columns=("English", "Burmese")) == expected


def test_zawgyi_and_entities_are_decoded():
    english, myanmar = "The doctor isn't at the school.", "ဆရာဝန်က ကျောင်းမှာ မရှိဘူး။"
    actual = mtprep.score_pairs([english.replace("'", "&#39;")], [encode_zawgyi(myanmar)])
    assert actual == mtprep.score_pairs([english], [myanmar])


def test_every_line_has_a_score_and_a_reason(tmp_path):
    extra_pairs = [
        ("", "", "empty"),
        ("Good morning.", "", "empty"),
        ("The train is late.", "The train is late.", "wrong_script"),
        ("The doctor gave the children medicine.", "ရထားက ဘူတာကို ည ၉ နာရီမှာ ရောက်တယ်။", "misaligned"),
        ("1948", "၁၉၄၈", ""),
        ("...", "...", ""),
    ]
    english, myanmar, expected = zip(*extra_pairs, strict=True)
    paths = (
        write_lines(tmp_path / "a", [*ENGLISH, *english]),
        write_lines(tmp_path / "b", [*MYANMAR, *myanmar]),
    )
    lines = score_to_text(paths, tmp_path / "scores", reasons=True).splitlines()
    rows = [line.split("\t") for line in lines]
    assert tuple(reason for _, reason in rows[len(ENGLISH) :]) == expected
    assert all((float(score) < 0.5) == bool(reason) for score, reason in rows)


def test_output_replaces_only_scores_without_force(tmp_path):
    output = write_lines(tmp_path / "counts.txt", ["12", "7"])
    with pytest.raises(mtprep.MtprepError, match="--force"):
        mtprep.score_pair_files(PATHS, output)
    score_to_text(PATHS, output, force=True, reasons=True)
    assert "\t" not in score_to_text(PATHS, output)
    copy = write_lines(tmp_path / "copy.en", ENGLISH)
    with pytest.raises(mtprep.MtprepError, match="is also an input"):
        mtprep.score_pair_files((copy, PATHS[1]), copy, force=True)


def test_unequal_files_leave_no_output(tmp_path):
    short = write_lines(tmp_path / "short.en", ENGLISH[:-1])
    with pytest.raises(mtprep.MtprepError, match=r"39.*40"):
        mtprep.score_pair_files((short, PATHS[1]), tmp_path / "scores")
    assert not (tmp_path / "scores").exists()


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("Water", "ရေ", "source must be a list of sentences, got str"),
        (["Water"], [None], r"target\[0\] must be a string, got NoneType"),
        (["Water"], [], "source has 1 sentences, but target has 0"),
        (ENGLISH, ENGLISH, "both look like English"),
    ],
)
def test_invalid_sentences_are_rejected(source, target, message):
    with pytest.raises(mtprep.MtprepError, match=message):
        mtprep.score_pairs(source, target)


def test_no_sentences_give_no_scores():
    assert mtprep.score_pairs([], iter(())) == []


def test_encoder_score_is_the_cosine_of_mean_embeddings(tmp_path):
    pytest.importorskip("sentence_transformers")
    import torch
    import transformers

    directory = save_tiny_bert(tmp_path / "bert")
    tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    model = transformers.AutoModel.from_pretrained(directory)

    def embed_sentence(sentence):
        return model(**tokenizer(sentence, return_tensors="pt")).last_hidden_state.mean(1).detach()

    expected = [
        torch.cosine_similarity(embed_sentence(en), embed_sentence(canonicalize_text(my))).item()
        for en, my in zip(ENGLISH[:5], MYANMAR, strict=False)
    ]
    actual = mtprep.score_pairs(MYANMAR[:5], ENGLISH[:5], encoder=directory)
    assert actual == pytest.approx(expected, abs=1e-4)


def test_encoder_with_custom_code_is_rejected(tmp_path):
    pytest.importorskip("sentence_transformers")
    directory, marker = save_tiny_bert(tmp_path / "bert"), tmp_path / "executed"
    write_lines(directory / "custom.py", [f"open({str(marker)!r}, 'w')", "class Module: pass"])
    modules = [{"idx": 0, "name": "0", "path": "", "type": "custom.Module"}]
    write_lines(directory / "modules.json", [json.dumps(modules)])
    with pytest.raises(mtprep.MtprepError, match="cannot be opened"):
        mtprep.score_pairs(ENGLISH, MYANMAR, encoder=directory)
    assert not marker.exists()
