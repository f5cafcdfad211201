"""Every record of a table is kept, dropped or named in an error. Sentences are model-written."""

import csv
import json
import random

import pytest
from support.prepared_corpora import read_dropped_records, read_file_lines, write_parallel_files
from support.tables import PAIRS, format_csv, format_tmx, format_unquoted, parse_pairs

import mtprep
from mtprep import MtprepError
from mtprep.files import reading

PADDING_PAIRS = [PAIRS[0]] * 2500  # More lines than are sampled.


def format_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


WRITERS = {
    "raw tsv": format_unquoted,
    "bars": lambda pairs: format_unquoted(pairs, " ||| "),
    "spreadsheet tsv": lambda pairs: format_csv(pairs, delimiter="\t"),
    "quoted tsv": lambda pairs: format_csv(pairs, delimiter="\t", quoting=csv.QUOTE_ALL),
    "csv": format_csv,
    "csv with ids": lambda pairs: format_csv(
        [("id", "my", "en"), *((n, my, en) for n, (en, my) in enumerate(pairs))]
    ),
    "semicolons": lambda pairs: format_csv([("English", "Burmese"), *pairs], delimiter=";"),
    "json": lambda pairs: format_json_lines({"en": en, "my": my} for en, my in pairs),
    "json with missing keys": lambda pairs: format_json_lines(
        {"id": 1} | {key: text for key, text in (("en", en), ("my", my)) if text}
        for en, my in pairs
    ),
    "tmx": format_tmx,
}
UNQUOTED_FORMATS = ("raw tsv", "bars")
NOISE_TEMPLATES = ['"{}', '{}"', '"{}"', "{}, 0", "{}; 0", '{} "0" 0', "{}\n0", "{}\n\n0", ""]


def generate_pairs(rng, has_line_breaks):
    """Return pairs with the same id on both sides. Only the last 12 may be irregular."""
    templates = [
        template for template in NOISE_TEMPLATES if has_line_breaks or "\n" not in template
    ]
    regular_count = rng.choice([3, 30])
    pairs = []
    for pair_id in range(100, 100 + regular_count + 12):
        sides = [f"Room {pair_id} is free.", f"အခန်း {pair_id} အားတယ်။"]
        if len(pairs) >= regular_count:
            side = rng.randrange(2)
            sides[side] = rng.choice(templates).format(sides[side])
        pairs.append(tuple(sides))
    return pairs


@pytest.mark.parametrize("table_format", WRITERS)
def test_every_record_stays_aligned_or_is_dropped(tmp_path, monkeypatch, table_format):
    monkeypatch.setattr(reading, "_SAMPLE_LINES", 20)
    for seed in range(40):
        pairs = generate_pairs(random.Random(seed), table_format not in UNQUOTED_FORMATS)
        path, output = tmp_path / f"{seed}.txt", tmp_path / str(seed)
        path.write_bytes(WRITERS[table_format](pairs).encode())
        mtprep.prepare(path, output, jobs=1)
        output_pairs = zip(
            read_file_lines(output / "train.en"),
            read_file_lines(output / "train.word.my"),
            strict=True,
        )
        actual_ids = [
            [w for w in " ".join(p).split() if w.isdigit() and w != "0"] for p in output_pairs
        ]
        expected_ids = [str(100 + index) for index, pair in enumerate(pairs) if all(pair)]
        assert actual_ids == [[pair_id, pair_id] for pair_id in expected_ids], seed
        assert len(read_dropped_records(output)) == len(pairs) - len(expected_ids), seed


@pytest.mark.parametrize(
    "pair", [("Two\nlines.", "က"), ("One.", "က\nခ"), ('A "b"\n\nc', "က\nခ"), ("A\tb", "က")]
)
@pytest.mark.parametrize(
    "leading_pairs", [PADDING_PAIRS, [PAIRS[1], *PADDING_PAIRS]], ids=["no quotes", "raw quotes"]
)
def test_late_quoted_cell_gives_one_pair(tmp_path, leading_pairs, pair):
    text = (
        format_unquoted(leading_pairs)
        + format_csv([pair], delimiter="\t")
        + format_unquoted(PAIRS[3:])
    )
    expected = tuple(cell.replace("\n", " ") for cell in pair)
    assert parse_pairs(tmp_path, text) == [*leading_pairs, expected, PAIRS[3]]


def test_late_quotation_across_two_raw_rows_gives_two_pairs(tmp_path):
    pairs = [('"It is late.', "နောက်ကျပြီ။"), ('Go home."', "ပြန်ပါ။")]
    assert parse_pairs(tmp_path, format_unquoted(PADDING_PAIRS + pairs))[-2:] == pairs
    with pytest.raises(MtprepError, match="line 2501: opens a quote that closes on line 2502"):
        parse_pairs(tmp_path, format_unquoted(PADDING_PAIRS + pairs, ","))


@pytest.mark.parametrize("row", ["Yes, sir.\tဟုတ်ကဲ့", "Yes, sir.;ဟုတ်ကဲ့", '{"en": "A", "my": "က"}'])
def test_late_row_of_another_format_is_an_error(tmp_path, row):
    with pytest.raises(MtprepError, match=r"line 2501: is .*with --shards"):
        parse_pairs(tmp_path, format_csv(PADDING_PAIRS) + row)


def test_repeated_header_reorders_columns(tmp_path):
    first_table = [("en", "fr", "my"), *((en, "Non.", my) for en, my in PAIRS)]
    second_table = [("fr", "en", "my"), *(("Non.", en, my) for en, my in PAIRS)]
    assert parse_pairs(tmp_path, format_csv(first_table + second_table)) == PAIRS * 2


@pytest.mark.parametrize(
    "first_pair", [("English", "အင်္ဂလိပ်"), ("This was not translated", "Nor was this one")]
)
def test_first_pair_is_not_skipped_as_header(tmp_path, first_pair):
    assert parse_pairs(tmp_path, format_unquoted([first_pair, *PADDING_PAIRS[:5]]))[0] == first_pair


def test_renamed_json_key_is_an_error(tmp_path):
    records = [{"en": en, "my": my} for en, my in PADDING_PAIRS] + [
        {"english": "Rice", "burmese": "ထမင်း"}
    ]
    with pytest.raises(MtprepError, match="line 2501: has the key 'english' instead of 'en'"):
        parse_pairs(tmp_path, format_json_lines(records))


def test_missing_json_values_are_empty_sides(tmp_path):
    missing = [{"en": float("nan"), "my": "ရေ"}, {"en": None, "my": None}, {}]
    text = format_json_lines([{"en": en, "my": my} for en, my in PAIRS] + missing)
    assert parse_pairs(tmp_path, text) == [*PAIRS, ("", "ရေ"), ("", ""), ("", "")]


def test_deep_json_is_a_one_line_error(cli, tmp_path):
    text = '{"en": "Rice", "my": "ထမင်း", "x": ' + "[" * 1100 + "]" * 1100 + "}"
    error = cli.error("prepare", "-", "-o", tmp_path / "output", stdin=text)
    assert "line 1: is nested deeper than the limit of 100 levels" in error


def test_json_records_may_have_distinct_extra_keys(tmp_path):
    records = [{"en": en, "my": my, f"key{n}": "x"} for n, (en, my) in enumerate(PADDING_PAIRS)]
    assert parse_pairs(tmp_path, format_json_lines(records)) == PADDING_PAIRS


def test_long_json_list_is_skipped_if_numeric_and_otherwise_limited(tmp_path):
    record = {"en": "Rice", "my": "ထမင်း", "audio": [0.5] * 50_000}
    assert parse_pairs(tmp_path, format_json_lines([record])) == [("Rice", "ထမင်း")]
    with pytest.raises(MtprepError, match="line 1: has more than the limit of 20,000 columns"):
        parse_pairs(tmp_path, format_json_lines([record | {"audio": ["a"] * 50_000}]))


def add_provenance(names):
    rows = ((f"Wikipedia article {n}", *PAIRS[n % len(PAIRS)]) for n in range(60))
    return [dict(zip(names, row, strict=True)) for row in rows]


def test_provenance_column_is_not_selected_as_english(tmp_path, caplog):
    caplog.set_level("INFO", "mtprep")
    text = format_json_lines(add_provenance(("source", "input", "output")))
    assert parse_pairs(tmp_path, text) == PAIRS * 15
    assert "English is column 'input', and Myanmar is column 'output'" in caplog.text
    names = ("Source", "Phrase", "Burmese")
    text = format_csv([names, *(row.values() for row in add_provenance(names))], delimiter="\t")
    with pytest.raises(MtprepError, match=r"could be English: 'Source', 'Phrase'.*--columns"):
        parse_pairs(tmp_path, text)


def test_single_words_are_not_classified_as_ids(tmp_path):
    rows = [("Chapter one", "water", "ရေ"), ("Chapter two", "rice", "ထမင်း")]
    with pytest.raises(MtprepError, match="several columns that could be English"):
        parse_pairs(tmp_path, format_unquoted(rows))


@pytest.mark.parametrize("tag", ["shn-Mymr-MM", "ms-Latn-MY", "mnw_MM"])
def test_only_the_primary_subtag_names_the_language(tmp_path, tag):
    other_variant = f'<tuv xml:lang="{tag}"><seg>မႂ်ႇသုင်ၶႃႈ</seg></tuv>'
    assert (
        parse_pairs(tmp_path, format_tmx(PAIRS).replace("<note>x</note>", other_variant)) == PAIRS
    )
    records = ({tag: "မႂ်ႇသုင်ၶႃႈ", "my-MM": my, "en-MY": en} for en, my in PAIRS)
    assert parse_pairs(tmp_path, format_json_lines(records)) == PAIRS


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ("water<ph>&lt;br/&gt;</ph>then", "water then"),
        ('water<ph x="1"/>then', "water then"),
        ("water<ept>&lt;/p&gt;</ept><bpt>&lt;p&gt;</bpt>then", "water then"),
        ("<bpt>&lt;b&gt;</bpt>W<ept>&lt;/b&gt;</ept>ater", "Water"),
        ("<ph>{1}</ph>Hello<ph>{2}</ph>.", "Hello."),
    ],
)
def test_tmx_codes_separate_words_only_where_the_document_did(tmp_path, segment, expected):
    text = format_tmx([("SEGMENT", "ရေ")]).replace("SEGMENT", segment)
    assert parse_pairs(tmp_path, text) == [(expected, "ရေ")]


def test_missing_id_leaves_the_test_set_in_source_order(tmp_path):
    pairs_with_ids = [(f"SNT.1.{n}\t{en}", f"SNT.1.{n}\t{my}") for n, (en, my) in enumerate(PAIRS)]
    english, myanmar = write_parallel_files(tmp_path, "test", pairs_with_ids)
    myanmar.write_text(
        "".join(f"{my}\n" for _, my in pairs_with_ids[:1] + pairs_with_ids[2:]), "utf-8"
    )
    train = write_parallel_files(tmp_path, "train", [("Rice.", "ထမင်း။")])
    mtprep.prepare(train, tmp_path / "output", test=(english, myanmar))
    assert read_file_lines(tmp_path / "output/test.text.en") == [en for en, _ in PAIRS]
    assert read_file_lines(tmp_path / "output/test.text.my") == [
        PAIRS[0][1],
        "",
        PAIRS[2][1],
        PAIRS[3][1],
    ]


def test_repeated_id_after_missing_id_is_an_error(tmp_path):
    english = format_unquoted([("1", "One."), ("2", "Two."), ("3", "Three."), ("2", "Four.")])
    with pytest.raises(MtprepError, match="first, line 4: repeats the id 2 of line 2"):
        parse_pairs(tmp_path, english, format_unquoted([("1", "တစ်"), ("3", "သုံး"), ("2", "လေး")]))


@pytest.mark.parametrize(
    "names",
    [
        ("source", "prompt", "target"),
        ("source_name", "content", "target_text"),
        ("en_title", "question", "translation"),
    ],
)
def test_ambiguous_header_does_not_select_column(tmp_path, names):
    with pytest.raises(MtprepError, match="several columns that could be English"):
        parse_pairs(tmp_path, format_json_lines(add_provenance(names)))


def test_missing_values_of_a_csv_are_empty_sides(tmp_path):
    rows = [(value, "ရေ") for value in ("NaN", "NULL", "#N/A", "\\N")]
    assert parse_pairs(tmp_path, format_csv([*PAIRS, *rows])) == [*PAIRS, *[("", "ရေ")] * 4]
