"""Exports, parsed by the rules of each toolkit. The example sentences are model-written."""

import json
import shutil
from itertools import product

import pytest
from support.paths import ROOT

from mtprep import MtprepError, PrepareSettings, prepare
from mtprep.nmt.exports import TOOLKITS
from mtprep.nmt.subwords.model import SubwordSettings, learn_subwords, load_subwords
from mtprep.pipeline.export.exporter import export_corpus, restore_translations
from mtprep.text.joining import detokenize_translations

SMALL_SUBWORDS = SubwordSettings(size=600)
SPLITS = ("train", "dev", "test")
# Tokens with characters that are syntax in at least one toolkit.
RESERVED_TOKENS = "#a _b c:d \\x23 e|f <s> </s> <unk> ￨ ｟g｠ ￭ ▁ & p<n>"
CASES = list(product(["en", "my"], [SMALL_SUBWORDS, None], [["pos"], []]))
parametrize_export_options = pytest.mark.parametrize(("source", "subwords", "factors"), CASES)


def read_lines(path):
    return path.read_text("utf-8").split("\n")[:-1]


def read_tokens(path):
    return [line.split() for line in read_lines(path)]


def read_config(directory):
    pairs = (line.split(": ", 1) for line in read_lines(directory / "config.yml"))
    return {name: json.loads(value) for name, value in pairs}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A prepared corpus whose dev and test splits end in a pair with an empty Myanmar side."""
    raw_directory = tmp_path_factory.mktemp("raw")
    for split, language in product(SPLITS, ("en", "my")):
        text = read_lines(ROOT / f"examples/travel/{split}.{language}")[:150]
        text.append(f"{'He went' if language == 'en' else 'သူ သွားတယ်'} {RESERVED_TOKENS}")
        if split != "train":
            text.append("Alone." if language == "en" else "")
        (raw_directory / f"{split}.{language}").write_text("\n".join([*text, ""]), "utf-8")
    train, dev, test = (
        (raw_directory / f"{split}.en", raw_directory / f"{split}.my") for split in SPLITS
    )
    settings = PrepareSettings(stem=True, drop_overlap=False)
    summary = prepare(
        train, raw_directory / "corpus", dev=dev, test=test, settings=settings, jobs=1
    )
    assert summary.parts["train"].kept == 151
    return raw_directory / "corpus"


@pytest.fixture
def export(corpus, tmp_path):
    def run_export(
        toolkit, source="en", subwords=SMALL_SUBWORDS, factors=("pos",), corpus_directory=corpus
    ):
        options = {"source_language": source, "subwords": subwords, "factors": factors}
        export_corpus(corpus_directory, tmp_path / toolkit, toolkit, **options)
        return tmp_path / toolkit

    return run_export


@pytest.fixture
def corpus_copy(corpus, tmp_path):
    return shutil.copytree(corpus, tmp_path / "copy")


def get_word_factors(pieces, factors):
    """Return the factor of each word, and assert that all its `pieces` have the same one."""
    word_factors = []
    for piece, factor in zip(pieces, factors, strict=True):
        if piece.startswith("▁"):
            word_factors.append(factor)
        assert factor == word_factors[-1]
    return word_factors


@parametrize_export_options
@pytest.mark.parametrize("toolkit", ["marian", "sockeye", "opennmt"])
def test_restore_recovers_corpus_text_from_exported_target(
    export, corpus, tmp_path, toolkit, source, subwords, factors
):
    directory, target = export(toolkit, source, subwords, factors), "my" if source == "en" else "en"
    restore_translations(directory, directory / f"test.{target}", tmp_path / "out")
    words = read_lines(corpus / ("test.word.my" if target == "my" else "test.en"))
    assert read_lines(tmp_path / "out") == detokenize_translations(words, target)
    assert read_lines(directory / f"reference.{target}") == read_lines(
        corpus / f"test.text.{target}"
    )
    assert len(read_lines(directory / f"test.{source}")) == len(words)
    assert all(read_tokens(directory / "dev.my"))
    assert len(read_lines(directory / "dev.en")) == len(read_lines(corpus / "dev.en")) - 1


@parametrize_export_options
def test_marian_vocabulary_covers_all_tokens(export, corpus, source, subwords, factors):
    directory = export("marian", source, subwords, factors)
    options = read_config(directory)
    assert options["train-sets"][0] == f"train.{source}"
    assert ("tied-embeddings-all" in options) == (len(set(options["vocabs"])) == 1)
    files = zip(options["vocabs"], options["train-sets"], options["valid-sets"], strict=True)
    for name, train, dev in files:
        entries = [entry for entry in read_tokens(directory / name) if entry]
        vocabulary = [entry[0] for entry in entries]
        assert name.endswith(".fsv") == (bool(factors) and train == "train.my")
        if name.endswith(".fsv"):
            assert [entry for entry in entries if len(entry) == 1] == [
                ["_lemma"],
                ["_p"],
                ["_has_p"],
            ]
            tags = [entry[0] for entry in entries if entry[1:] == [":", "_p"]]
            words = [entry[0] for entry in entries if entry[1:] == [":", "_lemma", "_has_p"]]
            assert all(tag.startswith("p") for tag in tags)
            assert not set(tags) & set(words)
            assert not set("#:_|") & set("".join(words))
            vocabulary = [entry[0] for entry in entries if entry[1:] == [":", "_lemma"]]
            vocabulary += map("|".join, product(words, tags))
        assert vocabulary[:2] == ["</s>", "<unk>"]
        assert len(set(vocabulary)) == len(vocabulary)
        rows = read_tokens(directory / train)
        if subwords:
            rows += read_tokens(directory / dev)
        assert {token for row in rows for token in row} <= set(vocabulary[2:])


@pytest.mark.parametrize("source", ["en", "my"])
def test_sockeye_writes_parallel_file_per_factor(export, corpus, source):
    directory = export("sockeye", source, factors=["stem", "pos"])
    options, side = read_config(directory), "source" if source == "my" else "target"
    assert options[f"{side}_factors"] == ["train.pos.my", "train.stem.my"]
    assert all((directory / name).exists() for name in options[f"validation_{side}_factors"])
    pieces = read_tokens(directory / options[side])
    for name in options[f"{side}_factors"]:
        assert list(map(get_word_factors, pieces, read_tokens(directory / name))) == read_tokens(
            corpus / name
        )
    ids = json.loads((directory / options[f"{side}_vocab"]).read_bytes())
    assert list(ids)[:4] == ["<pad>", "<unk>", "<s>", "</s>"]
    assert list(ids.values()) == list(range(len(ids)))
    assert {piece for row in read_tokens(directory / "test.my") for piece in row} <= ids.keys()


@pytest.mark.parametrize("subwords", [SMALL_SUBWORDS, None])
def test_opennmt_appends_source_features_to_all_tokens(export, corpus, subwords):
    directory = export("opennmt", "my", subwords, ["pos", "stem"])
    options = read_config(directory)
    assert (options["n_src_feats"], options["transforms"][0]) == (2, "inferfeats")
    all_rows = [
        line.split(" ") for split in SPLITS for line in read_lines(directory / f"{split}.my")
    ]
    assert {token.count("￨") for row in all_rows for token in row} == {2}
    rows = [[token.split("￨") for token in row] for row in read_tokens(directory / "train.my")]
    for index, suffix in enumerate(["", "_feat0", "_feat1"]):
        vocabulary = read_lines(directory / (options["src_vocab"] + suffix))
        assert {token[index] for row in rows for token in row} <= set(vocabulary)
    pieces, tags = ([[token[index] for token in row] for row in rows] for index in (0, 1))
    word_tags = list(map(get_word_factors, pieces, tags)) if subwords else tags
    assert word_tags == read_tokens(corpus / "train.pos.my")


@pytest.mark.parametrize("subwords", [SMALL_SUBWORDS, None])
def test_opennmt_interleaves_target_tags_with_words(export, corpus, subwords):
    directory = export("opennmt", "en", subwords)
    rows = read_tokens(directory / "train.my")
    tags = [[token[5:-1] for token in row if token.startswith("｟pos:")] for row in rows]
    assert tags == read_tokens(corpus / "train.pos.my")
    vocabulary = read_lines(directory / read_config(directory)["tgt_vocab"])
    assert {token for row in rows for token in row} <= set(vocabulary)


def test_huggingface_records_contain_text_tokens_and_factors(export, corpus):
    directory = export("huggingface", "my", None, ["pos", "stem"])
    records = list(map(json.loads, read_lines(directory / "dataset/train.jsonl")))
    assert records[1]["translation"] == {"my": "နေကောင်းလား။", "en": "How are you?"}
    assert [record["tokens"]["my"] for record in records] == read_tokens(corpus / "train.word.my")
    assert [record["stem"] for record in records] == read_tokens(corpus / "train.stem.my")
    [configs] = [
        line for line in read_lines(directory / "dataset/README.md") if line.startswith("configs")
    ]
    splits = json.loads(configs.removeprefix("configs:"))[0]["data_files"]
    assert [split["split"] for split in splits] == ["train", "validation", "test"]
    assert all((directory / "dataset" / split["path"]).exists() for split in splits)
    assert json.loads((directory / "config.json").read_bytes())["source_lang"] == "my_MM"


def test_export_applies_and_copies_existing_subword_model(export, corpus, tmp_path):
    model = learn_subwords(["ကား car"] * 3)
    model.save(tmp_path / "m.model")
    directory = export("sockeye", subwords=tmp_path / "m.model")
    assert load_subwords(directory / "subwords.model").pieces == model.pieces
    assert read_tokens(directory / "train.en") == model.encode(
        read_lines(corpus / "train.en"), spell=True
    )


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_train_only_corpus_is_exported_unless_toolkit_requires_dev(export, corpus_copy, toolkit):
    summary = json.loads((corpus_copy / "prepare.json").read_bytes())
    summary["parts"] = {"train": summary["parts"]["train"]}
    (corpus_copy / "prepare.json").write_text(json.dumps(summary))
    if toolkit == "sockeye":
        with pytest.raises(MtprepError, match="needs a dev set"):
            export(toolkit, corpus_directory=corpus_copy)
    else:
        [path] = export(toolkit, corpus_directory=corpus_copy).glob("config.*")
        assert "dev" not in path.read_text().replace("device", "")


def test_utf16_crlf_corpus_produces_identical_export(export, corpus_copy, tmp_path):
    expected_directory = export("marian").rename(tmp_path / "clean")
    for name in ("train.en", "train.my", "prepare.json"):
        (corpus_copy / name).write_text(
            (corpus_copy / name).read_text("utf-8"), "utf-16", newline="\r\n"
        )
    for path in export("marian", corpus_directory=corpus_copy).iterdir():
        assert path.read_bytes() == (expected_directory / path.name).read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("dev.my", "က|n|က\nက|n|က ခ|n\n", r"dev.my, line 2: the token 'ခ\|n' is not"),
        ("dev.en", "a </s>\n", "dev.en, line 1: the token '</s>' is not an escaped word"),
        ("test.en", "a\n", "test.en has 1, .*test.my has 52"),
        ("prepare.json", "[1]", "prepare.json: is damaged"),
    ],
)
def test_corrupt_corpus_raises_error_and_writes_no_output(
    export, corpus_copy, tmp_path, name, content, message
):
    (corpus_copy / name).write_text(content, "utf-8")
    with pytest.raises(MtprepError, match=message):
        export("sockeye", subwords=None, corpus_directory=corpus_copy)
    assert not (tmp_path / "sockeye").exists()


def test_export_rejects_unsupported_options_and_directories(export, corpus):
    for toolkit in ("marian", "opennmt"):
        with pytest.raises(MtprepError, match="Export pos alone"):
            export(toolkit, factors=["pos", "stem"])
    with pytest.raises(MtprepError, match="would span words"):
        export("marian", subwords=learn_subwords(["က ခ"], SubwordSettings(input="syllables")))
    with pytest.raises(MtprepError, match="is not empty"):
        export_corpus(corpus, corpus, "marian")
    with pytest.raises(MtprepError, match=r"has no prepare\.json"):
        export("marian", corpus_directory=corpus.parent)


def test_cli_exports_corpus_and_restores_translations(cli, corpus, tmp_path):
    cli("export", "marian", corpus, "-o", tmp_path / "m", "--size", 500, "--algorithm", "bpe")
    assert len(load_subwords(tmp_path / "m/subwords.model")) == 500
    output = "▁ကား|p<n> ▁လာ|p<v> ပြီ|p<v> ▁\\x23|p<sb> <unk>\n\n"
    assert cli("export", "restore", tmp_path / "m", stdin=output) == "ကားလာပြီ #\n\n"
    result = cli.run(
        "export", "sockeye", corpus, "-o", tmp_path / "s", "--no-subwords", "--size", 500
    )
    assert "only one of" in result.stderr
