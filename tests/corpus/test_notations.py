import gzip
import json
import logging
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mtprep
from mtprep import Annotated, LongToken, MtprepError, read_annotated
from mtprep.corpus.annotated.notations import WRITABLE_NOTATIONS

WORDS, TAGS = ("မြန်မာ", "စာ", "သင်", "။"), ("n", "n", "v", "punc")
LONG_TOKENS = (LongToken(2, "n"), LongToken(1, "v"), LongToken(1, "punc"))
RECORDS = {
    "factored": "မြန်မာ|n စာ|n သင်|v ။|punc\n",
    "slash": "မြန်မာ/n စာ/n သင်/v ။/punc\n",
    "ibes": "မြန်/b-n မာ/e-n စာ/s-n သင်/s-v ။/s-punc\n",
    "conll": "မြန်မာ\tn\nစာ\tn\nသင်\tv\n။\tpunc\n\n",
    "mypos": "မြန်မာ/n|စာ/n သင်/v ။/punc\n",
    "cicling": "မြန်မာ |n: စာ |n သင် |v ။ |punc\n",
    "nova": "မြန်မာ/n[n စာ/n]n သင်/v ။/punc\n",
    "conllu": "# sent_id = 1\n# text = မြန်မာ စာ သင် ။\n"
    "1\tမြန်မာ\t_\tNOUN\tn\t_\t_\t_\t_\tLongToken=2:n\n"
    "2\tစာ\t_\tNOUN\tn\t_\t_\t_\t_\t_\n"
    "3\tသင်\t_\tVERB\tv\t_\t_\t_\t_\t_\n"
    "4\t။\t_\tPUNCT\tpunc\t_\t_\t_\t_\t_\n\n",
}
TWO_LAYER_NOTATIONS = ("mypos", "cicling", "nova", "conllu", "jsonl", "alt")
ENTITIES = "ရန်ကုန်\tn\tB-LOC\nမြို့\tn\tE-LOC\nမှာ\tppm\tO\n\nလှလှ\tn\tS-PER\n\n"
DEPENDENCY_CONLLU = (
    "# sent_id = a 1\n# text = vámonos ya\n# note\n"
    "1-2\tvámonos\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tvamos\tir\tVERB\tvm\tMood=Imp|Person=1\t0\troot\t_\tGloss=go\n"
    "2\tnos\tyo\tPRON\tpp\t_\t1\tobj\t_\t_\n"
    "3\tya\tya\tADV\trg\t_\t1\tadvmod\t_\t_\n"
    "3.1\tir\t_\t_\t_\t_\t_\t_\t1:conj\t_\n\n"
)


class CorpusFiles:
    def __init__(self, directory):
        self.directory = directory

    def write_text(self, text, name="in"):
        (self.directory / name).write_bytes(text.encode())
        return self.directory / name

    def read_sentences(self, text, **options):
        return read_annotated(self.write_text(text), **options)

    def convert_text(self, text, to, **options):
        mtprep.convert(self.write_text(text), self.directory / "out", to=to, **options)
        return (self.directory / "out").read_bytes().decode()


@pytest.fixture
def corpus(tmp_path):
    return CorpusFiles(tmp_path)


@pytest.mark.parametrize("notation", RECORDS)
def test_notation_is_written_and_detected(corpus, notation):
    assert corpus.convert_text(RECORDS["mypos"], notation) == RECORDS[notation]
    sentence = Annotated(WORDS, TAGS, LONG_TOKENS if notation in TWO_LAYER_NOTATIONS else ())
    noisy_text = ("\ufeff" + RECORDS[notation].replace("\n", " \r\n")) * 2
    first_sentence, second_sentence = corpus.read_sentences("\n" + noisy_text)
    assert first_sentence == second_sentence == sentence
    assert (first_sentence.line, second_sentence.line) == (2, 2 + RECORDS[notation].count("\n"))
    assert first_sentence.path == str(corpus.directory / "in")


@pytest.mark.parametrize(
    ("text", "words", "tags"),
    [
        ("က/v|မှု/part ခ/v|ဂ/v ၁/num|-/punc|၂/num", "ကမှု ခဂ ၁-၂", "n v num"),
        ("က/VB|ခ/RP", "ကခ", "VB"),
        ("က/v[o- ခ/v ဂ/o-]v ငါ့/n-/o- စ/n[v]n", "ကခဂ ငါ့ စ", "v n-/o- n"),
        ("က/n/o-[n ခ/n/o-]n/o- ဂ/a[n[n င/n]n စ/o-]a", "ကခ ဂငစ", "n/o- a"),
        ("SNT.1.1\t(ROOT (NOUN (noun (verb က) (part မှု) ) (punct )) ) )", "ကမှု )", "noun punct"),
        ("(S (noun (noun (x a) (x f(b))) (x -LRB-)) (x c))", "af(b)( c", "noun x"),
    ],
)
def test_long_layer_merges_words_and_derives_tags(corpus, text, words, tags):
    assert corpus.read_sentences(text, layer="long") == [
        Annotated(tuple(words.split()), tuple(tags.split()))
    ]


@pytest.mark.parametrize(
    "text",
    [
        ENTITIES,
        ENTITIES.replace("\t", "  "),
        re.sub(r"\S+", r'"\g<0>"', ENTITIES),
        "word\tPOS\tNER\n" + ENTITIES,
        "-DOCSTART- -X- O\n\n# a comment\n" + ENTITIES,
        "1\tရန်ကုန်\tB-LOC\tn\n2\tမြို့\tE-LOC\tn\n3\tမှာ\tO\tppm\n\t\t\t\n1\tလှလှ\tS-PER\tn",
    ],
)
def test_conll_columns_are_detected_in_any_layout(corpus, text):
    assert [sentence.tags for sentence in corpus.read_sentences(text)] == [
        ("n", "n", "ppm"),
        ("n",),
    ]
    for column in (3, "3", "entity"):
        assert corpus.read_sentences(text, column=column)[1] == Annotated(("လှလှ",), ("S-PER",))


def test_entity_tags_are_not_parsed_as_syllable_labels(corpus):
    assert corpus.read_sentences("က/B-LOC ခ/E-LOC ဂ/S-PER င/O")[0].tags == (
        "B-LOC",
        "E-LOC",
        "S-PER",
        "O",
    )
    assert corpus.read_sentences("က/B-LOC ခ/E-LOC", notation="slash")[0].words == ("က", "ခ")
    assert corpus.read_sentences("က\tb-n\nခ\te-n\n") == [Annotated(("ကခ",), ("n",))]


@pytest.mark.parametrize("intermediate", ["jsonl", "conllu", "conll"])
def test_extra_columns_round_trip(corpus, intermediate):
    assert corpus.convert_text(corpus.convert_text(ENTITIES, intermediate), "conll") == ENTITIES


def test_dependency_annotations_round_trip(corpus):
    assert (
        corpus.convert_text(corpus.convert_text(DEPENDENCY_CONLLU, "jsonl"), "conllu")
        == DEPENDENCY_CONLLU
    )
    for column in ("upos", 4):
        assert corpus.read_sentences(DEPENDENCY_CONLLU, column=column)[0].tags == (
            "VERB",
            "PRON",
            "ADV",
        )
    no_xpos = "1\tက\t_\tNOUN\t_\t_\t_\t_\t_\tSpaceAfter=No\n2\tခ\t_\tADP\t_\t_\t_\t_\t_\t_\n"
    [sentence] = corpus.read_sentences(no_xpos)
    assert (sentence.tags, sentence.text) == (("NOUN", "ADP"), "ကခ")
    long_sentences = corpus.read_sentences(RECORDS["conllu"], column="upos", layer="long")
    assert long_sentences[0].tags == ("NOUN", "VERB", "PUNCT")


def test_jsonl_preserves_unknown_fields_and_lists_entities(corpus):
    token = {"word": "a b", "pos": "n", "start": 1, "end": 4, "odds": [0.5]}
    record = {"id": 7, "text": " a b", "tokens": [token], "source": {"page": 1}}
    assert json.loads(corpus.convert_text(json.dumps(record), "jsonl")) == record
    assert corpus.convert_text('{"tokens": ["က"], "tags": ["n"]}', "slash") == "က/n\n"
    first_record = json.loads(corpus.convert_text(ENTITIES, "jsonl").split("\n")[0])
    assert first_record["entities"] == [{"text": "ရန်ကုန် မြို့", "type": "LOC", "start": 0, "end": 13}]


@pytest.mark.parametrize("to", ["slash", "ibes", "jsonl"])
def test_conversion_preserves_blank_lines(corpus, to):
    text = "\nက|n\n\nခ|v\n\n"
    assert corpus.convert_text(corpus.convert_text(text, to), "factored") == text


def test_omitted_annotations_are_logged(corpus, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("mtprep"), "propagate", True)
    with caplog.at_level(logging.INFO, "mtprep"):
        corpus.convert_text(RECORDS["mypos"], "cicling")
        assert not caplog.messages
        corpus.convert_text("က/v[o ခ/v]v", "mypos")
        corpus.convert_text(ENTITIES, "slash")
    omitted = [message.split(": ")[1] for message in caplog.messages]
    assert omitted == ["long tokens' tags", "the column entity"]


WORD_FRAGMENTS = [
    *'ကခ၁a1/|[]():#_-&{" \t\u00a0\ufeff',
    "ာ",
    "/o-",
    "/n",
    "&amp;",
    "SNT.1",
    "# a = ",
]
ANY_TAG = st.sampled_from(["n", "o-", "n/o-", ".", "B-LOC", "O", "s-n", "a/b", "x[y", "_", ":"])
ANY_WORD = st.lists(st.sampled_from(WORD_FRAGMENTS), min_size=1, max_size=3).map("".join)
GROUPS = st.tuples(st.lists(st.tuples(ANY_WORD, ANY_TAG), min_size=1, max_size=2), ANY_TAG)


@pytest.mark.parametrize("to", [name for name in WRITABLE_NOTATIONS if name != "words"])
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(GROUPS, min_size=1, max_size=2))
def test_any_word_round_trips_or_raises_error(corpus, to, groups):
    record = {
        "tokens": [{"word": word, "pos": tag} for pairs, _ in groups for word, tag in pairs],
        "long_tokens": [{"size": len(pairs), "pos": tag} for pairs, tag in groups],
    }
    [sentence] = corpus.read_sentences(json.dumps(record))
    output = corpus.directory / ("out-tok.nova" if to == "alt" else "out")
    try:
        mtprep.convert(corpus.directory / "in", output, to=to)
    except MtprepError as error:
        assert to != "jsonl"
        assert error.message.endswith("Choose jsonl")
        return
    [actual] = read_annotated(output)
    assert (actual.words, actual.tags) == (sentence.words, sentence.tags)
    assert to not in TWO_LAYER_NOTATIONS or actual.long().words == sentence.long().words
    assert to not in ("nova", "alt", "conllu", "jsonl") or actual == sentence


@pytest.mark.parametrize("to", RECORDS)
def test_notation_syntax_characters_round_trip_as_words(corpus, to):
    words = ("က", "/", "|", "[", "]", "(", "#", "_", ":", "၁/၂", "http://a.b/c", "a|b", "&amp;")
    source = json.dumps({"words": words, "tags": ["sb"] * len(words)})
    assert corpus.read_sentences(corpus.convert_text(source, to))[0].words == words


def test_unrepresentable_word_raises_error_and_writes_no_file(corpus):
    with pytest.raises(MtprepError, match="line 3: slash cannot represent the word 'New York'"):
        corpus.convert_text("က\tn\n\nNew York\tfw\n", "slash")
    assert not (corpus.directory / "out").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("က/n\nက/n[n ခ/n\n", r"line 2: the bracket 'n\[' at 'က' is not closed"),
        ("က/n]n\n", "not open"),
        ("က/n[n ခ/n]v\n", r"opened as 'n\['"),
        ("က/n[n ခ/n]n ဂ/n|င/n\n", "both pipes and brackets"),
        ("(ROOT (noun က) )\n(ROOT (NOUN (noun က) )\n", "line 2: the line ends inside the node"),
        ("(ROOT (noun က) ခ )\n", "unexpected 'ခ' in the tree"),
        (ENTITIES + "က\tn\tO\nခ\tn\n", "line 8: expected 3 non-empty columns"),
        (ENTITIES + "က\tn x\tO\n", "line 7: 'က' has a space in its tag"),
        (RECORDS["conllu"].replace("\tv\t", "\t_\t"), "'သင်' has no tag"),
        (RECORDS["conllu"][:-1] * 2, "line 9: expected word 5"),
        (RECORDS["conllu"].replace("=2:", "=9:"), "run past its end"),
        ('{"tokens": []}\n{"tokens": [', "line 2: is not valid JSON"),
        ('{"tokens": [{"word": "a"}]}', 'a "word" and a "pos"'),
        ('{"words": ["\\ud800"], "tags": ["n"]}', "not valid JSON"),
        ('{"words": ["a\\nb"], "tags": ["n"]}', "no line break or NUL"),
        ('{"words": ["a"], "tags": ["n"], "long_tokens": [{"size": 2, "pos": "n"}]}', "cover"),
        ('{"tokens": []}', "holds no sentences"),
        ("SNT.1.1\tက\n", "has no tags. Expected ALT's"),
        ("n\tက\nv\tခ\n", "in: has Myanmar text in column 2"),
        ("plain English text\n", "has no tags"),
    ],
)
def test_malformed_corpus_raises_error(corpus, text, message):
    with pytest.raises(MtprepError, match=message):
        corpus.read_sentences(text)


@pytest.mark.parametrize(("text", "column"), [(ENTITIES, 4), (ENTITIES, 1), ("က/n", "entity")])
def test_missing_column_raises_error(corpus, text, column):
    with pytest.raises(MtprepError, match="has no"):
        corpus.read_sentences(text, column=column)


def test_alt_corpus_loads_from_either_or_both_paths(corpus):
    words = corpus.write_text("SNT.1.1\tသူ့ စာ အုပ် ။\nSNT.1.2\t\n", "data.my-tok.nova")
    with pytest.raises(MtprepError, match=r"Put data\.my-tag\.nova in the same directory"):
        read_annotated(words)
    tags = corpus.write_text("SNT.1.1\tn-/o- n[n n]n .\nSNT.1.2\t\n", "data.my-tag.nova")
    for paths in (words, tags, [tags, words]):
        assert read_annotated(paths, "long") == [Annotated(("သူ့", "စာအုပ်", "။"), ("n-/o-", "n", "."))]
    assert mtprep.train_tagger(words).tag("သူ့စာအုပ်။").tags == ["n-/o-", "n", "n", "."]
    mtprep.convert(words, corpus.directory / "copy-tok.nova.gz", to="alt")
    assert (
        gzip.decompress((corpus.directory / "copy-tag.nova.gz").read_bytes()) == tags.read_bytes()
    )
    with pytest.raises(MtprepError, match="is also an input"):
        mtprep.convert(words, tags, to="nova")
    for text, message in ("SNT.1.1\tn n\n\n", "2 tags where"), ("SNT.9\tn\n\n", "the id SNT.9"):
        corpus.write_text(text, tags.name)
        with pytest.raises(MtprepError, match=f"tag.nova, line 1: has {message}"):
            read_annotated(words)


def test_convert_command_reads_standard_input(cli):
    arguments = ["convert", "--to", "slash", "--tagset", "upos", "--layer", "long"]
    assert cli(*arguments, stdin=RECORDS["cicling"]) == "မြန်မာစာ/NOUN သင်/VERB ။/PUNCT\n"
    assert "pair of files" in cli.error("convert", "--to", "alt", stdin=RECORDS["slash"])


def test_cicling_token_counts_match_ding_table_3(data):
    sentences = read_annotated(data / "cicling/all.txt")
    assert sum(len(sentence.words) for sentence in sentences) == 237_511
    assert sum(len(sentence.long().words) for sentence in sentences) == 215_931


@pytest.mark.parametrize(
    ("name", "notation"),
    [("mypos/dev.txt", "mypos"), ("myner/val.conll", "conll"), ("alt-samples/*tag.nova", "alt")],
)
def test_public_corpora_round_trip_through_conllu(data, tmp_path, name, notation):
    [source] = data.glob(name)
    mtprep.convert(source, tmp_path / "between", to="conllu")
    mtprep.convert(tmp_path / "between", tmp_path / source.name, to=notation)
    lines = [path.read_bytes().strip().split(b"\n") for path in (source, tmp_path / source.name)]
    assert [line.split() for line in lines[0]] == [line.split() for line in lines[1]]


def test_alt_treebank_is_read_in_two_layers(data):
    first_sentence = read_annotated(data / "alt-samples/treebank_my.txt")[0]
    assert (first_sentence.id, len(first_sentence.words), len(first_sentence.long().words)) == (
        "SNT.80188.1",
        31,
        21,
    )


UD_SENTENCES = """\
# newdoc id = d1
# newpar
# sent_id = d1-1
# text = သူလာ။
1\tသူ\tသူ\tPRON\t_\t_\t2\tnsubj\t_\tGloss=he|SpaceAfter=No
2\tလာ\tလာ\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No|Translit=la
3\t။\t။\tPUNCT\t_\t_\t2\tpunct\t_\tSpaceAfter=No

# sent_id = d1-2
# note = model-written
# text = လာ
1\tလာ\tလာ\tVERB\t_\t_\t0\troot\t_\t_

"""


@pytest.mark.parametrize("intermediate", ["conllu", "jsonl"])
def test_conllu_without_xpos_is_unchanged_by_conversion(tmp_path, intermediate):
    (tmp_path / "input").write_text(UD_SENTENCES, "utf-8")
    mtprep.convert(tmp_path / "input", tmp_path / "middle", to=intermediate)
    mtprep.convert(tmp_path / "middle", tmp_path / "output", to="conllu")
    assert (tmp_path / "output").read_text("utf-8") == UD_SENTENCES


def test_conllu_ids_are_unique_across_input_files(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    for path in paths:
        path.write_text("သူလာတယ်။\nငါသွားမယ်။\n", "utf-8")
    mtprep.tag_file(paths, tmp_path / "output", format="conllu")
    ids = [sentence.id for sentence in mtprep.read_annotated(tmp_path / "output")]
    assert ids == ["1-1", "1-2", "2-1", "2-2"]
