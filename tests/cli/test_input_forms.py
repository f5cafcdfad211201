"""Each command handles processed text correctly, or names its form. Sentences are model-written."""

import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paths import ROOT
from support.prepared_corpora import read_directory_contents, read_file_lines, write_parallel_files
from support.travel import TRAVEL, read_travel_lines, write_lines

import mtprep
from mtprep import MtprepError, PrepareSettings
from mtprep.files.reading import read_lines
from mtprep.text.english.tokenizer import tokenize
from mtprep.text.forms.detection import REJECTED_AS_RAW_TEXT, Form, detect_forms
from mtprep.text.forms.entities import decode_entities
from mtprep.text.forms.inline_tags import remove_tags

ENGLISH, MYANMAR = read_travel_lines("test.en"), read_travel_lines("test.my")
SAVED_SYSTEM = ROOT / "tests/saved/version-1.system"


def tag_lines(texts, notation):
    separator = {"factored": "|", "slash": "/", "cicling": " |"}[notation]
    sentences = map(mtprep.tag, texts)
    return [" ".join(f"{t.word}{separator}{t.pos}" for t in sentence) for sentence in sentences]


def segment_lines(texts):
    return [" ".join(mtprep.segment(text)) for text in texts]


def add_ids(texts, separator="\t"):
    return [f"SNT.80188.{index}{separator}{text}" for index, text in enumerate(texts, 1)]


def join_columns(template):
    return [template.format(*pair) for pair in zip(ENGLISH, MYANMAR, strict=True)]


# Each gives the text, and words of the error that names its form.
ANNOTATED = {
    "ids": lambda: (add_ids(MYANMAR), "an id before each sentence"),
    "ids and a space": lambda: (add_ids(MYANMAR, " "), "an id before each sentence"),
    "tsv": lambda: (join_columns("{}\t{}"), "is a table"),
    "two references": lambda: (join_columns("{1}\t{1}"), "is a table"),
    "csv": lambda: (join_columns('"{}","{}"'), "is a table"),
    "bars": lambda: (join_columns("{} ||| {}"), "is a table"),
    "json": lambda: ([json.dumps({"my": text}) for text in MYANMAR], "is JSON or XML"),
    "sgml": lambda: ([f'<seg id="1">{text}</seg>' for text in MYANMAR], "is JSON or XML"),
    "sentencepiece": lambda: (
        ["▁" + text.replace(" ", " ▁") for text in segment_lines(MYANMAR)],
        "subword pieces",
    ),
    "bpe": lambda: (
        [text.replace(" ", "@@ ", n % 3 == 0) for n, text in enumerate(segment_lines(MYANMAR))],
        "subword pieces",
    ),
    "kaldi": lambda: ([f"utt_{n} {text}" for n, text in enumerate(MYANMAR)], "an id before"),
    "stems": lambda: ([str(mtprep.stem(text)) for text in MYANMAR], "other annotations"),
    "joiners": lambda: ([text.replace(" ", "￭ ") for text in segment_lines(MYANMAR)], "pieces"),
    "unknown tags": lambda: (
        [text.replace("|", "|My") for text in tag_lines(MYANMAR, "factored")],
        r"holds word\|POS",
    ),
}


@pytest.mark.parametrize("form", ANNOTATED)
def test_annotated_text_is_named_by_tag_prepare_and_score(tmp_path, form):
    texts, message = ANNOTATED[form]()
    path = write_lines(tmp_path / "input", texts)
    with pytest.raises(MtprepError, match=f"input: .*{message}"):
        mtprep.tag_file(path, tmp_path / "output")
    with pytest.raises(MtprepError, match=f"input(, line 1)?: .*{message}"):
        mtprep.score_files(path, TRAVEL / "test.my")
    if "ids" not in form:
        with pytest.raises(MtprepError, match=f"input: .*{message}"):
            mtprep.prepare((TRAVEL / "test.en", path), tmp_path / "output")
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize("form", ["ids", "tsv", "sentencepiece"])
def test_annotated_section_after_the_first_block_is_an_error(tmp_path, form):
    texts, message = ANNOTATED[form]()
    path = write_lines(tmp_path / "input", MYANMAR * 100 + texts)
    with pytest.raises(MtprepError, match=f"input, line 5050: .*{message}"):
        mtprep.tag_file(path, tmp_path / "output")


@pytest.mark.parametrize("notation", ["factored", "slash", "mypos", "cicling", "ibes", "nova"])
def test_tags_are_removed_before_tagging(tmp_path, notation, caplog):
    mtprep.tag_file(TRAVEL / "test.my", tmp_path / "tagged", format=notation)
    mixed = write_lines(tmp_path / "mixed", MYANMAR * 50 + read_file_lines(tmp_path / "tagged"))
    plain = write_lines(tmp_path / "plain", MYANMAR * 50 + segment_lines(MYANMAR))
    for path in (mixed, plain):
        mtprep.tag_file(path, path.with_suffix(".out"))
    assert read_file_lines(tmp_path / "mixed.out") == read_file_lines(tmp_path / "plain.out")
    assert "mixed: removed the POS tags from 50 lines" in caplog.text


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("သူ|PRP ကျောင်း|NN သွား|VB တယ်|SFP", "သူ ကျောင်း သွား တယ်"),
        ("He/PRP said/VBD :/: $/$ 5/CD ./.", "He said : $ 5 ."),
        ("သူ|သူ|pron လာ|လာ|v", "သူ လာ"),
        ("သူ_pron လာ_v", "သူ လာ"),
        ("သူ￨pron လာ￨v", "သူ လာ"),
        ("http://a.org/NN/n ကို/ppm", "http://a.org/NN ကို"),
    ],
)
def test_every_tag_of_a_tagged_line_is_removed(line, expected):
    assert remove_tags(line) == (expected, [0])


@pytest.mark.parametrize(
    ("template", "step", "message"),
    [
        ("{0}. {1}", 1, "an id before"),
        ("{1} un@@ known", 25, "subword pieces"),
        ("{1} Bob|UNK|UNK", 25, r"word\|POS"),
        ("{1}\t{1}", 3, "is a table"),
    ],
)
def test_annotation_of_some_lines_is_not_scored(template, step, message):
    texts = [text if n % step else template.format(n, text) for n, text in enumerate(MYANMAR)]
    with pytest.raises(MtprepError, match=message):
        mtprep.score(texts, MYANMAR)


def test_output_of_segment_is_never_unsegmented(data):
    texts = sorted(set(segment_lines(read_lines(data / "massive/train.my"))))
    for size in (1, 40):
        sections = (texts[start : start + size] for start in range(0, len(texts), size))
        assert not any(any(detect_forms(lines, [Form.UNSEGMENTED])) for lines in sections)


def test_prepared_corpus_can_be_prepared_again(tmp_path):
    pairs = [*zip(ENGLISH, MYANMAR, strict=True), ('She\'s "R&D" <boss>.', 'သူက "R&D" ပါ။')]
    first, second = tmp_path / "first", tmp_path / "second"
    mtprep.prepare(
        write_parallel_files(tmp_path, "raw", pairs), first, settings=PrepareSettings(stem=True)
    )
    settings = PrepareSettings(stem=True, spacing="segmented")
    mtprep.prepare((first / "train.en", first / "train.my"), second, settings=settings)
    for name in ("train.en", "train.word.my"):
        assert read_directory_contents(second)[name] == read_directory_contents(first)[name]


@pytest.mark.parametrize(
    "line",
    [
        "n/a",
        "w/o",
        "is_int",
        "1/1 2/1",
        "DVD/CD",
        "ရေ/water ထမင်း/rice",
        "က|ခ",
        "၆၀ km/h",
        "a | b | c",
        "၁/၂",
    ],
)
def test_slashes_and_pipes_of_raw_text_are_preserved(line):
    assert remove_tags(line) == (line, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Salt &amp; sugar aren&#39;t sold here.", "salt &amp; sugar aren &apos;t sold here ."),
        ("she &apos;s here .", "she &apos;s here ."),
        ("I do n't know , it 's late .", "i don &apos;t know , it &apos;s late ."),
        ("a well @-@ known caf&eacute;", "a well-known café"),
        ("&amp;lt;", "&amp; lt ;"),
        ("AT&T; x&#10;y", "at &amp; t ; x y"),
    ],
)
def test_entities_are_decoded_once(cli, tmp_path, text, expected):
    assert tokenize(text) == expected
    assert cli("english", "tokenize", stdin=text) == expected + "\n"
    paths = write_parallel_files(tmp_path, "raw", [(text, "ဆား&nbsp;နဲ့ &amp;lt;")])
    # The sides are not translations of each other.
    settings = mtprep.PrepareSettings(drop_misaligned=False, drop_truncated=False)
    mtprep.prepare(paths, tmp_path / "output", settings=settings)
    assert read_file_lines(tmp_path / "output/train.en") == [expected]
    assert read_file_lines(tmp_path / "output/train.word.my") == ["ဆား နဲ့ &amp; lt ;"]


def test_numeric_references_are_decoded_before_zawgyi_is_detected(cli):
    text = "ျမန္မာစာ".encode("ascii", "xmlcharrefreplace")
    assert cli("syllables", stdin=text) == "မြန် မာ စာ\n"


@given(st.text("a&;#<>\"'lt3က \n", max_size=20))
def test_decoding_inverts_html_escaping(text):
    assert decode_entities(html.escape(text)) == text


@pytest.mark.parametrize(
    ("hypothesis", "reference", "message"),
    [
        ("သူ|pron|သူ လာ|v|လာ", "သူ လာ", r"word\|POS"),
        ("သူ|pron လာ တယ်|ppm", "သူ လာတယ်", r"word\|POS"),
        ("သူလာတယ်။", "သူလာတယ်။\tသူလာသည်။", "is a table"),
        ("SNT.1.1\tသူလာတယ်။", "သူလာတယ်။", "an id"),
        ("I don &apos;t know .", "I don't know.", "tokenised English"),
        ("un@@ known words", "unknown words", "subword pieces"),
    ],
)
def test_one_annotated_line_is_not_scored(hypothesis, reference, message):
    with pytest.raises(MtprepError, match=message):
        mtprep.score([hypothesis], [reference])
    assert mtprep.score([hypothesis], [hypothesis], unit="none").bleu == 100


def test_entities_do_not_change_a_score():
    english = mtprep.score(["Salt &amp; sugar aren&#39;t sold."], ["Salt & sugar aren't sold."])
    myanmar = mtprep.score(["ဆား&nbsp;နဲ့ သကြား"], ["ဆားနဲ့သကြား"])
    assert english.scores == myanmar.scores == {"bleu": 100, "chrf": 100, "ribes": 1}


def test_unsegmented_myanmar_is_rejected_as_tokens(cli, tmp_path):
    raw, hint = TRAVEL / "train.my", "Run `mtprep segment`"
    assert hint in cli.error("lm", "train", raw)
    assert hint in cli.error("lm", "train", stdin="သူကျောင်းသွားတယ်။\n")
    assert hint in cli.error("lm", "score", ROOT / "tests/saved/version-1.lm", raw)
    assert hint in cli.error("smt", "align", TRAVEL / "train.en", raw)
    appended = write_lines(tmp_path / "appended", segment_lines(MYANMAR) * 200 + MYANMAR)
    assert "line 10050" in cli.error("lm", "train", appended)
    names = write_lines(tmp_path / "names", ["မန္တလေး ပြင်ဦးလွင် မော်လမြိုင်", "ကျိုက်ထီးရိုး"])
    assert mtprep.train_lm(names, 2).counts[0] == 7


def test_lm_score_names_the_factor_of_the_model(tmp_path):
    path = write_lines(tmp_path / "tagged", tag_lines(MYANMAR, "factored"))
    model = mtprep.train_lm(path, 2, "pos")
    for factor in (None, "word"):
        with pytest.raises(MtprepError, match="Give --factor pos"):
            model.score_file(path, factor)
    assert model.score_file(path, "pos").oov == 0
    with pytest.raises(MtprepError, match="words are unknown to the model"):
        model.score_file(write_lines(tmp_path / "words", segment_lines(MYANMAR)))


def test_subword_decode_rejects_text_without_pieces(cli):
    assert "holds no subword pieces" in cli.error("subword", "decode", stdin="two words\n")


def test_translate_checks_the_language_and_the_form(cli):
    translator = mtprep.load_translator(SAVED_SYSTEM)
    with pytest.raises(MtprepError, match="is in Myanmar, but English is expected"):
        translator.translate(MYANMAR[0])
    error = cli.error("translate", "-m", SAVED_SYSTEM, TRAVEL / "test.my")
    assert "test.my: is in Myanmar" in error
    with pytest.raises(MtprepError, match="English that is not tokenised"):
        translator.translate_many(ENGLISH, "tokens")
    expected = translator.translate("Where is the hotel?")
    assert translator.translate("Where|WRB is|VBZ the|DT hotel|NN ?|.") == expected
    assert translator.translate("Where&nbsp;is the hotel&#63;") == expected


def test_reversed_test_set_is_an_error(tmp_path):
    train = write_lines(tmp_path / "train.tsv", join_columns("{}\t{}"))
    test = write_lines(tmp_path / "test.tsv", join_columns("{1}\t{0}"))
    with pytest.raises(MtprepError, match=r"test\.tsv: has Myanmar in column 1"):
        mtprep.prepare(train, tmp_path / "out", test=test, settings=PrepareSettings(columns=(1, 2)))
    paths, settings = (
        (TRAVEL / "test.en", TRAVEL / "test.my"),
        PrepareSettings(source_language="en"),
    )
    with pytest.raises(MtprepError, match="the wrong way round"):
        mtprep.prepare(paths, tmp_path / "out", test=paths[::-1], settings=settings)


def test_dropping_every_training_pair_is_an_error(tmp_path):
    paths = TRAVEL / "test.en", TRAVEL / "test.my"
    with pytest.raises(MtprepError, match="all 50 training pairs were dropped: 50 overlap"):
        mtprep.prepare(paths, tmp_path / "output", test=paths)
    assert not (tmp_path / "output").exists()


@pytest.mark.parametrize("corpus", ["android", "bible", "massive", "medical", "school", "xnli"])
def test_public_corpora_are_recognised_in_every_section(data, corpus):
    for language, language_form in (("en", Form.ENGLISH), ("my", Form.MYANMAR)):
        texts = list(read_lines(data / corpus / f"train.{language}"))
        assert remove_tags("\n".join(texts))[1] == []
        for start in range(0, len(texts) - 40, 200):
            forms = set(detect_forms(texts[start : start + 40]))
            assert language_form in forms and forms.isdisjoint(REJECTED_AS_RAW_TEXT)
    assert (Form.UNSEGMENTED in detect_forms(texts)) == (corpus not in ("medical", "school"))


@pytest.mark.parametrize("corpus", ["medical", "massive"])
def test_untidy_corpus_is_accounted_for_and_escaped_once(data, tmp_path, corpus):
    paths = data / corpus / "train.en", data / corpus / "train.my"
    mtprep.prepare(paths, tmp_path)
    output_count = len(read_file_lines(tmp_path / "train.my")) + len(
        read_file_lines(tmp_path / "dropped.jsonl")
    )
    assert output_count == len(read_file_lines(paths[0]))
    english = (tmp_path / "train.en").read_text("utf-8")
    assert not any(f"&amp; {name} ;" in english for name in ("amp", "apos", "quot"))
