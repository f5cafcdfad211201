"""Parallel text gives the same pairs in every format. The sentences are model-written."""

import csv
import gzip
import json
import os
import threading
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.prepared_corpora import (
    read_directory_contents,
    read_dropped_records,
    read_file_lines,
    write_parallel_files,
)
from support.tables import PAIRS, format_csv, format_tmx, format_unquoted, parse_pairs

import mtprep
from mtprep import MtprepError, PrepareSettings
from mtprep.corpus.parallel.pairs import read_rows


def format_json_lines(create_record):
    return "".join(json.dumps(create_record(*pair)) + "\n" for pair in PAIRS)


ROWS_WITH_METADATA = [(f"SNT.{n}", my, "news", en) for n, (en, my) in enumerate(PAIRS)]
TABLES = {
    "raw tsv": format_unquoted(PAIRS),
    "bars": format_unquoted(PAIRS, " ||| "),
    "spreadsheet tsv": format_csv(PAIRS, delimiter="\t"),
    "quoted tsv": format_csv([("en", "my"), *PAIRS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "csv": format_csv(PAIRS),
    "header": format_csv([("English", "Burmese"), *PAIRS]),
    "header in Myanmar": format_csv([("အင်္ဂလိပ်", "မြန်မာ"), *PAIRS]),
    "unknown header": format_csv([("A", "B"), *PAIRS]),
    "semicolons": "sep=;\n" + format_csv([("source", "target"), *PAIRS], delimiter=";"),
    "titles and empty rows": format_csv(
        [
            ("Phrases, 2020", ""),
            ("စကားပြော", ""),
            (),
            ("en", "my"),
            *PAIRS[:2],
            ("", ""),
            *PAIRS[2:],
        ]
    ),
    "title alone": "My corpus\n\n" + format_unquoted(PAIRS),
    "joined files": format_csv([("en", "my"), *PAIRS[:2], ("en", "my"), *PAIRS[2:]]),
    "more columns": format_unquoted(ROWS_WITH_METADATA),
    "more languages": format_csv(
        [("fr", "en", "my"), *((f"Non {en}", en, my) for en, my in PAIRS)]
    ),
    "line breaks": format_csv([(en.replace(" ", "\n", 1), my) for en, my in PAIRS], delimiter="\t"),
    "json": format_json_lines(lambda en, my: {"id": 1, "tgt": my, "src": en}),
    "nested json": format_json_lines(
        lambda en, my: {"translation": {"de": en + "!", "en": en, "my": my}}
    ),
    "json lists": format_json_lines(lambda en, my: [en, my]),
    "tmx": format_tmx(PAIRS),
}
ENCODERS = {
    "utf-8": str.encode,
    "windows": lambda text: text.replace("\r", "").replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.rstrip().replace("UTF-8", "UTF-16").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize("table_format", TABLES)
def test_all_formats_and_encodings_give_same_pairs(tmp_path, table_format, encoding):
    assert parse_pairs(tmp_path, ENCODERS[encoding](TABLES[table_format])) == PAIRS


@pytest.mark.parametrize(
    "pairs",
    [
        [('"It is late.', "နောက်ကျပြီ။"), ('Go home."', "ပြန်ပါ။")],
        [('"Hello."', '"မင်္ဂလာပါ။"'), ("Bye.", "သွားပြီ။")],
        [('Say "no".', "ငြင်းပါ။"), ('"Say ""yes""."', "လက်ခံပါ။")],
        [("Myanmar", "မြန်မာနိုင်ငံ"), ("Thailand", "ထိုင်း")],
        [("Part One", "Part One"), ("Bye.", "သွားပြီ။")],
        [("Not translated.", ""), ("Bye.", "သွားပြီ။")],
    ],
)
def test_raw_tsv_preserves_quotes_and_first_pair(tmp_path, pairs):
    assert parse_pairs(tmp_path, format_unquoted(pairs)) == pairs


@given(st.lists(st.text('a ",;\t\\', max_size=6), min_size=4, max_size=8), st.sampled_from(",;\t"))
def test_csv_writer_output_round_trips(tmp_path_factory, noise, delimiter):
    pairs = [
        (f"{a}Go {n} {b}".strip(), f"{b}က{a}".strip()) for n, (a, b) in enumerate(pairwise(noise))
    ]
    text = format_csv([("en", "my"), *pairs, *PAIRS], delimiter=delimiter)
    assert parse_pairs(tmp_path_factory.mktemp("table"), text) == pairs + PAIRS


def test_cell_quoting_may_start_after_sample(tmp_path):
    pairs = [PAIRS[0]] * 3000 + PAIRS
    assert parse_pairs(tmp_path, format_csv(pairs, delimiter="\t")) == pairs


def test_id_join_ignores_order_and_preserves_unmatched_sentences(tmp_path):
    english = format_unquoted([("SNT.1", "One."), (" SNT.2 ", "Two."), ("SNT.3", "Three.")])
    myanmar = format_unquoted([("SNT.3", "သုံး"), ("SNT.1", "တစ်"), ("SNT.4", "လေး")])
    expected = [("One.", "တစ်"), ("Two.", ""), ("Three.", "သုံး"), ("", "လေး")]
    assert parse_pairs(tmp_path, english, myanmar) == expected
    assert parse_pairs(tmp_path, english, "တစ်\nနှစ်\nသုံး\n")[1] == ("Two.", "နှစ်")


def test_columns_are_selected_by_name_or_index(tmp_path):
    text = format_csv([("a", "b", "c"), *((en, f"Not {en}", my) for en, my in PAIRS)])
    with pytest.raises(
        MtprepError, match=r"several columns that could be English: 'a', 'b'.*--col"
    ):
        parse_pairs(tmp_path, text)
    assert (
        parse_pairs(tmp_path, text, columns=("A", "c"))
        == parse_pairs(tmp_path, text, columns=(1, "3"))
        == PAIRS
    )
    with pytest.raises(MtprepError, match="has no column 'd'"):
        parse_pairs(tmp_path, text, columns=("a", "d"))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([format_csv(PAIRS) + "Yes, sir,ဟုတ်\n"], "first, line 5: has 3 cells, expected 2"),
        ([format_csv(PAIRS) + '"Yes,ဟုတ်\n'], "first, line 5: has a quote that is not closed"),
        ([TABLES["json"] + '{"src": \n'], "first, line 5: is not valid JSON"),
        ([TABLES["json"] + '{"src": "\\ud800"}\n'], "first, line 5: is not valid JSON"),
        ([TABLES["json"] + "[" * 100_000], "first, line 5: is not valid JSON"),
        (['[\n{"en": "Yes"}]'], "is one JSON array"),
        ([format_tmx(PAIRS)[:-20]], r"first, line \d+: is not well-formed XML"),
        ([format_tmx(PAIRS).replace("my-MM", "shn-MM")], "Its languages are: EN-us, fr, shn-MM"),
        (['<!DOCTYPE tmx [<!ENTITY a "b">]><tmx/>'], "has the entity 'a'"),
        (["Hello, you.\nBye, now.\n"], "has no Myanmar. If the languages are in two files"),
        (["ဟုတ်ကဲ့\n"], "is not TSV, CSV, JSON Lines or TMX"),
        (["1\tOne.\n1\tTwo.\n", "2\tက\n3\tခ\n"], "first, line 2: repeats the id 1"),
        (["id\ttext\n1\tOne.\n2\tTwo.\n", "1\tက\n2\tခ\n"], "first, line 1: has no id and tab"),
        (["1\tOne.\n", "2\tက\n"], "have no id in common"),
    ],
)
def test_malformed_input_error_includes_location(tmp_path, texts, message):
    with pytest.raises(MtprepError, match=message):
        parse_pairs(tmp_path, *texts)


def test_table_and_two_files_give_same_corpus(cli, tmp_path):
    mtprep.prepare(write_parallel_files(tmp_path, "in", PAIRS), tmp_path / "two")
    cli("prepare", "-", "-o", tmp_path / "one", stdin=TABLES["header"])
    actual, expected = (read_directory_contents(tmp_path / name) for name in ("one", "two"))
    for contents in (actual, expected):
        # The examples have line numbers, which the table's header changes.
        summary = json.loads(contents["prepare.json"])
        contents["prepare.json"] = summary | {"adequacy": summary["adequacy"]["histogram"]}
    assert actual == expected
    cli("prepare", "-", "-o", tmp_path / "one", stdin=TABLES["titles and empty rows"] + "Lost.,\n")
    assert [
        (record["line"], record["source"]) for record in read_dropped_records(tmp_path / "one")
    ] == [(10, "Lost.")]


def generate_numbered_pairs():
    """Each English sentence has two translations, and some of those are shared."""
    pairs = [(f"Room {n // 2} is free.", f"အခန်း {(n + 1) // 3} အားတယ်။") for n in range(200)]
    return [*pairs, ("", "ဟုတ်ကဲ့"), ("Untranslated here.", "Untranslated here.")]


def test_sampled_splits_are_disjoint_complete_and_deterministic(tmp_path):
    paths, output_directory = (
        write_parallel_files(tmp_path, "in", generate_numbered_pairs()),
        tmp_path / "out",
    )

    def run_split(**options):
        mtprep.prepare(paths, output_directory, settings=PrepareSettings(test_size=10, **options))
        return read_directory_contents(output_directory)

    baseline = run_split(dev_size=7)
    for side in ("en", "my"):
        train, dev, test = (
            set(read_file_lines(output_directory / f"{split_name}.{side}"))
            for split_name in ("train", "dev", "test")
        )
        assert (len(dev), len(test)) == (7, 10)
        assert len(train | dev | test) == len(train) + 17
        assert "" not in dev | test
    assert len(read_file_lines(output_directory / "train.en")) + 17 + len(
        read_dropped_records(output_directory)
    ) == len(generate_numbered_pairs())
    assert run_split(dev_size=7) == baseline
    assert run_split()["test.my"] == baseline["test.my"] != run_split(seed=1)["test.my"]


def test_invalid_split_sizes_raise_error(tmp_path):
    paths, output_directory = write_parallel_files(tmp_path, "in", PAIRS), tmp_path / "out"
    with pytest.raises(MtprepError, match="cannot hold out 4 pairs"):
        mtprep.prepare(paths, output_directory, settings=PrepareSettings(dev_size=4))
    with pytest.raises(MtprepError, match="dev files or a dev size"):
        mtprep.prepare(paths, output_directory, dev=paths, settings=PrepareSettings(dev_size=1))
    assert not output_directory.exists()


def test_recipe_splits_table_and_scores_test_split(tmp_path):
    (tmp_path / "all.csv").write_text(format_csv(generate_numbered_pairs()), "utf-8")
    (tmp_path / "recipe.toml").write_text(
        'data.train = "all.csv"\nprepare = { dev_size = 5, test_size = 5 }\n'
        'lm.word.factor = "word"\nsmt.small.tuning.rounds = 1\n'
    )
    [system] = mtprep.run(tmp_path / "recipe.toml", tmp_path / "run").scores["systems"]
    output, reference = (
        tmp_path / "run/translate-small/test.my",
        tmp_path / "run/prepare/test.text.my",
    )
    assert system["bleu"] == mtprep.score_files(output, reference)[0].bleu > 10


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_two_pipes_from_one_writer_do_not_deadlock(tmp_path):
    paths = tmp_path / "first", tmp_path / "second"
    for path in paths:
        os.mkfifo(path)

    def write_pipes():
        with paths[0].open("r+b", 0) as english_pipe, paths[1].open("r+b", 0) as myanmar_pipe:
            for _ in range(5000):
                english_pipe.write(b"Yes.\n")
                myanmar_pipe.write("ဟုတ်ကဲ့ ".encode() * 9 + b"\n")

    threading.Thread(target=write_pipes, daemon=True).start()
    assert sum(1 for _ in read_rows(paths, None)) == 5000
