"""Subword training, encoding, sampling and storage. The example sentences are model-written."""

import gzip
import io
import multiprocessing
import random
import re
import zlib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, chain, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from support.paths import ROOT
from support.strategies import any_text

from mtprep import MtprepError, normalize
from mtprep.nmt.subwords.files import decode_subwords, encode_subwords
from mtprep.nmt.subwords.model import learn_subwords, load_subwords, train_subwords
from mtprep.nmt.subwords.settings import ALGORITHMS, INPUTS, SubwordSettings
from mtprep.text.syllables import insert_syllable_spaces

TRAVEL = ROOT / "examples/travel"
# The textbook rule, as an oracle: a letter starts a syllable unless it has an asat or is stacked.
SYLLABLE = re.compile(
    "[က-ဪဿ၎](?:[\u102b-\u103e]|(?<=\u1039)[က-အ]|[က-အ](?=[\u1037\u103b\u103e]?\u103a(?!\u1039)))*"
)
FACTORED_TEXT = "သူ|pron ကျောင်းသား|n &#124;|punc ဖြစ်|v သည်|ppm\n\nzebra|fw ။|punc\n"

edge_case_lines = st.lists(
    st.one_of(any_text, st.sampled_from(["▁", " ", "<s>", "<0x41>", "▅", "𠀀", "သင်္ဘော", "ကို"])),
    max_size=4,
).map(lambda segments: "".join(segments).replace("\n", ""))


def read_normalized_lines(path):
    return normalize(path.read_text("utf-8")).splitlines()


def find_split_syllables(pieces):
    """Return the syllables that have a boundary between `pieces` inside them."""
    contents = [
        bytes.fromhex(piece[3:5]) if re.fullmatch("<0x..>", piece) else piece.encode()
        for piece in pieces
    ]
    text, boundaries = b"".join(contents).decode(), set(accumulate(map(len, contents)))
    spans = [(len(text[: match.start()].encode()), match[0]) for match in SYLLABLE.finditer(text)]
    return [
        syllable
        for start, syllable in spans
        if boundaries & set(range(start + 1, start + len(syllable.encode())))
    ]


def format_lines(input_type, lines):
    return list(map(insert_syllable_spaces, lines)) if input_type == "syllables" else lines


@pytest.fixture(scope="module")
def training_lines():
    return read_normalized_lines(TRAVEL / "train.my") + read_normalized_lines(TRAVEL / "train.en")


@pytest.fixture(scope="module", params=list(product(ALGORITHMS, INPUTS)), ids="-".join)
def model(request, training_lines):
    algorithm, input_type = request.param
    subword_settings = SubwordSettings(size=1200, algorithm=algorithm, input=input_type)
    return learn_subwords(format_lines(input_type, training_lines), subword_settings)


@pytest.fixture(scope="module")
def unseen_lines(model):
    lines = read_normalized_lines(TRAVEL / "test.formal.my") + read_normalized_lines(
        TRAVEL / "test.en"
    )
    return format_lines(model.input, [*lines, "သင်္ဘောနှင့်သမ္မတ ဂျွိုင့်စ် www.a.org/မြွှေး"])


@pytest.fixture(scope="module")
def word_model(training_lines):
    return learn_subwords(training_lines, SubwordSettings(size=600, input="words"))


@given(line=edge_case_lines, dropout=st.sampled_from([0, 0.3]))
def test_encode_and_decode_round_trip_any_text(model, line, dropout):
    expected = [line if model.input == "words" else normalize(line)]
    assert model.decode_ids(model.encode_ids([line], dropout=dropout)) == expected
    for spell in (False, True):
        [pieces] = model.encode([line], spell=spell, dropout=dropout)
        assert model.decode([pieces]) == expected
        assert " ".join(pieces).split() == pieces
        assert "|" not in "".join(pieces)


@settings(max_examples=60)
@given(
    lines=st.lists(edge_case_lines, max_size=4),
    algorithm=st.sampled_from(ALGORITHMS),
    input_type=st.sampled_from(INPUTS),
    size=st.sampled_from([300, 100_000]),
)
def test_training_accepts_any_text(lines, algorithm, input_type, size):
    lines = [line if input_type == "words" else normalize(line) for line in [*lines, "က"]]
    subword_settings = SubwordSettings(size=size, algorithm=algorithm, input=input_type)
    model = learn_subwords(lines * 3, subword_settings)
    assert len(model) <= size
    assert model.decode_ids(model.encode_ids(lines, dropout=0.2)) == lines


@pytest.mark.parametrize("dropout", [0, 0.1, 1])
def test_only_unknown_syllables_are_split_and_only_with_spell(model, unseen_lines, dropout):
    assert not any(map(find_split_syllables, model.encode(unseen_lines, dropout=dropout)))
    rows = model.encode(unseen_lines, spell=True, dropout=dropout)
    assert {piece for row in rows for piece in row} <= set(model.pieces)
    split_syllables = {syllable for row in rows for syllable in find_split_syllables(row)}
    assert "ဂျွိုင့်စ်" in split_syllables
    prefix = "▁" if model.input == "syllables" else ""
    assert not {prefix + syllable for syllable in split_syllables} & set(model.pieces)


def test_sentencepiece_produces_identical_ids_from_saved_model(model, unseen_lines, tmp_path):
    model.save(tmp_path / "m.model")
    processor = SentencePieceProcessor(str(tmp_path / "m.model"))
    ids = processor.encode(unseen_lines)
    assert (
        ids
        == model.encode_ids(unseen_lines)
        == load_subwords(tmp_path / "m.model").encode_ids(unseen_lines)
    )
    assert processor.decode(ids) == unseen_lines
    assert [processor.id_to_piece(id_) for id_ in range(len(model))] == list(model.pieces)
    assert (processor.eos_id(), processor.pad_id()) == (model.end_id, model.padding_id)


def test_sampling_is_seeded_and_increases_piece_count(model, unseen_lines):
    sample, other_sample, repeated_sample = (
        model.encode_ids(unseen_lines, dropout=0.1, seed=seed) for seed in (1, 2, 1)
    )
    assert sample == repeated_sample != other_sample
    high_dropout_sample = model.encode_ids(unseen_lines, dropout=0.8)
    unsampled = model.encode_ids(unseen_lines)
    assert sum(map(len, unsampled)) < sum(map(len, sample)) < sum(map(len, high_dropout_sample))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_sample_distribution_matches_sentencepiece(training_lines, tmp_path, algorithm):
    """Sentencepiece samples English correctly. A dropout of 0.1 is an alpha of 0.9 / 3.5."""
    model = learn_subwords(
        training_lines, SubwordSettings(size=1500, algorithm=algorithm, input="words")
    )
    model.save(tmp_path / "m.model")
    lines, alpha = ["Where is the station"] * 10_000, 0.1 if algorithm == "bpe" else 0.9 / 3.5
    expected = SentencePieceProcessor(str(tmp_path / "m.model")).encode(
        lines, enable_sampling=True, nbest_size=-1, alpha=alpha, num_threads=1
    )
    actual = model.encode_ids(lines, dropout=0.1)
    counts = [Counter(chain.from_iterable(rows)) for rows in (actual, expected)]
    # Sentencepiece's sample differs from run to run, by 1% or less.
    assert (counts[0] - counts[1]).total() < 0.05 * counts[0].total()
    assert len(set(map(tuple, actual))) > 20


def test_any_ids_decode_to_one_line(model):
    rng = random.Random(0)
    rows = [rng.choices(range(len(model)), k=20) for _ in range(300)]
    lines = model.decode_ids([*rows, *([id_] for id_ in range(len(model)))])
    assert "\n".join(lines).encode().count(b"\n") == 300 + len(model) - 1
    assert model.decode_ids([[model.start_id, model.unknown_id, model.padding_id], []]) == ["", ""]


def test_pieces_span_spaces_only_for_syllable_input(model):
    spanning_pieces = [piece for piece in model.pieces if "▁" in piece[1:]]
    assert bool(spanning_pieces) == (model.input == "syllables")
    assert not any(re.search("[a-z]", piece) for piece in spanning_pieces)


def test_starts_word_marks_word_initial_pieces(word_model):
    [ids] = word_model.encode_ids(["it &apos;s ▁ ကျောင်းသား ဂျွိုင့်စ် 👍"])
    assert word_model.starts_word[ids].sum() == 6
    assert word_model.starts_word[ids[0]]


@pytest.mark.parametrize("dropout", [0, 0.5])
def test_model_encodes_identically_in_spawned_process(word_model, dropout):
    # The zero-width non-joiner survives only if the worker's model also has the input type "words".
    lines = ["ကျောင်းသား ဂျွိုင့်စ်", "Where is the station", "က\u200cား"]
    expected = word_model.encode(lines, dropout=dropout, seed=1)
    # A spawned worker inherits no state, so it must rebuild the model from its pickle.
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as executor:
        actual = executor.submit(word_model.encode, lines, dropout=dropout, seed=1).result()
    assert actual == expected


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("repeats", [240, 40_000])
def test_training_includes_long_lines(algorithm, repeats):
    lines = ["မြန်မာ" * repeats, "ကား"]
    model = learn_subwords(lines, SubwordSettings(size=32_000, algorithm=algorithm))
    [ids] = model.encode_ids(lines[:1])
    assert len(ids) <= repeats + 1
    assert model.decode_ids([ids]) == lines[:1]


def test_training_is_deterministic_and_fills_vocabulary(training_lines, word_model):
    assert (
        learn_subwords(training_lines, SubwordSettings(size=600, input="words")).pieces
        == word_model.pieces
    )
    assert len(word_model) == 600


def encode_file(model, tmp_path, content, **options):
    (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
    encode_subwords(model, tmp_path / "in", tmp_path / "pieces", **options)
    return (tmp_path / "pieces").read_text("utf-8")


@pytest.mark.parametrize("spell", [False, True])
@pytest.mark.parametrize("text", [FACTORED_TEXT, "ပညာရေး|n|ပညာ မ|part|^ ရှိ|v|ရှိ ဘူး|part|+\n"])
def test_factors_are_copied_to_pieces_and_restored_by_decoding(word_model, tmp_path, text, spell):
    pieces = encode_file(word_model, tmp_path, text, spell=spell).split()
    factors = [token.split("|", 1)[1] for token in text.split()]
    word_counts = list(accumulate(piece.startswith("▁") for piece in pieces))
    assert len(pieces) > len(factors)
    assert [piece.split("|", 1)[1] for piece in pieces] == [
        factors[count - 1] for count in word_counts
    ]
    decode_subwords(tmp_path / "pieces", tmp_path / "out")
    assert (tmp_path / "out").read_text("utf-8") == text


def test_training_ignores_factors(tmp_path):
    (tmp_path / "in").write_text(FACTORED_TEXT * 5, "utf-8")
    pieces = train_subwords(tmp_path / "in", SubwordSettings(algorithm="bpe")).pieces
    assert "▁ကျောင်းသား" in pieces
    assert not any("p" in piece for piece in pieces[260:])


def test_missing_factor_raises_error_unless_factored_is_false(word_model, tmp_path):
    with pytest.raises(MtprepError, match=r"in, line 2: the token 'ခ' is not word\|factor"):
        encode_file(word_model, tmp_path, "က|n\nက|n ခ\n")
    assert not (tmp_path / "pieces").exists()
    assert "<0x7C>" in encode_file(word_model, tmp_path, "က|n ခ\n", factored=False).split()


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffမြန်မာစာ သင့်\r\n\r\nကား".encode(),
        "မြန်မာစာ သင\u103a\u1037\n\nက\u200cား\n".encode("utf-16"),
        gzip.compress("ျမန္မာစာ သင့္\n\nကား\n".encode()),
    ],
    ids=["windows", "utf-16", "zawgyi-gz"],
)
def test_file_encoding_does_not_change_pieces(word_model, tmp_path, content):
    assert encode_file(word_model, tmp_path, content) == encode_file(
        word_model, tmp_path, "မြန်မာစာ သင့်\n\nကား\n"
    )


def test_load_rejects_truncated_corrupt_or_newer_model(word_model, tmp_path):
    path = tmp_path / "m.model"
    word_model.save(path)
    content = path.read_bytes()
    for offset in [*range(0, len(content), 97), *range(len(content) - 16, len(content))]:
        for corrupt_content in (
            content[:offset],
            content[:offset] + bytes([content[offset] ^ 1]) + content[offset + 1 :],
        ):
            path.write_bytes(corrupt_content)
            with pytest.raises(MtprepError, match=r"m\.model: .*(damaged|is not a model)"):
                load_subwords(path)
    newer_payload = content[:-6] + b"\x02\x00"
    path.write_bytes(newer_payload + zlib.crc32(newer_payload).to_bytes(4, "little"))
    with pytest.raises(MtprepError, match="newer"):
        load_subwords(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: SubwordSettings(size=10), "size must be an integer from 300"),
        (lambda _: SubwordSettings(input="word"), "input must be one of"),
        (lambda _: learn_subwords(["", " "]), "no text"),
        (lambda model: model.encode_ids("ကား"), "list of lines"),
        (lambda model: model.encode_ids(["ကား"], dropout=2), "dropout must be"),
        (lambda model: model.save("m.model.gz"), "compressed"),
        (lambda _: load_subwords(TRAVEL), "cannot read"),
    ],
)
def test_invalid_argument_raises_descriptive_error(word_model, call, message):
    with pytest.raises(MtprepError, match=message):
        call(word_model)


def test_version_1_model_loads_and_encodes():
    """The model is BPE, trained on five copies of the words of `FACTORED_TEXT`."""
    model = load_subwords(ROOT / "tests/saved/version-1.subwords")
    assert model.input == "words"
    assert model.encode(["ကျောင်းသားသူ ဈေး"]) == [["▁ကျောင်းသား", "သူ", "▁", "ဈေး"]]


def test_cli_trains_encodes_and_decodes(cli, tmp_path):
    path, text = tmp_path / "m.model", "ကျေးဇူးတင်ပါတယ်  Zoë|\t👍\n\nဂျွိုင့်စ်\n"
    cli("subword", "train", TRAVEL / "train.my", "-o", path, "--size", 50_000, "--algorithm", "bpe")
    pieces = cli("subword", "encode", "-m", path, stdin=text)
    assert pieces.startswith("▁ကျေးဇူးတင်")
    assert pieces.endswith(" ë <0x7C> <0x09> 👍\n\n▁ဂျွိုင့်စ်\n")
    assert cli("subword", "decode", "-m", path, stdin=pieces) == text
    # The same seed gives the same sample in another process.
    sample = encode_file(load_subwords(path), tmp_path, text * 9, dropout=0.5, seed=3)
    options = ("--dropout", 0.5, "--seed", 3)
    assert cli("subword", "encode", "-m", path, *options, stdin=text * 9) == sample
    assert "is also an input" in cli.error("subword", "encode", "-m", path, "-o", path)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_flores_syllables_stay_whole_with_piece_count_near_sentencepiece(data, algorithm):
    train, test = (
        read_normalized_lines(data / "xnli/train.my"),
        read_normalized_lines(data / "flores/dev.my"),
    )
    model_buffer = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(train),
        model_writer=model_buffer,
        model_type=algorithm,
        vocab_size=4000,
        num_threads=1,
        minloglevel=2,
    )
    baseline = SentencePieceProcessor(model_proto=model_buffer.getvalue()).encode(
        test, out_type=str
    )
    model = learn_subwords(train, SubwordSettings(algorithm=algorithm))
    pieces, ids = model.encode(test), model.encode_ids(test)
    assert any(map(find_split_syllables, baseline))
    assert not any(map(find_split_syllables, pieces))
    assert model.decode(pieces) == model.decode_ids(ids) == test
    assert sum(map(len, ids)) <= 1.1 * sum(map(len, baseline))
