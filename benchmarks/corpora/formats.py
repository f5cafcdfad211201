"""CPU time of each corpus reader, and the accuracy of pairing subtitles.

    PYTHONPATH=tests python -m benchmarks.corpora.formats [PAIR_COUNT]

Each file has the xnli training pairs, numbered and repeated. The pairs read must be those written.
"""

import json
import logging
import sys
import tempfile
import time
from html import escape
from itertools import cycle, islice
from pathlib import Path

import openpyxl
import pandas as pd
import polib
import pyarrow
import pyarrow.parquet
from support.subtitles import format_subtitles, simulate_tracks
from support.tables import format_tmx, format_unquoted

from benchmarks.harness import get_data_directory
from mtprep.corpus.parallel.pairs import read_rows
from mtprep.files.reading import read_parallel_lines


def write_text(path: Path, text: str) -> Path:
    path.write_text(text, "utf-8")
    return path


def create_inputs(pairs: list[tuple[str, str]], directory: Path) -> dict[str, object]:
    """Return `pairs` in each format, by its name. Files are written to `directory`."""
    records = [{"translation": {"en": en, "my": my}} for en, my in pairs]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), directory / "parquet")
    workbook = openpyxl.Workbook(write_only=True)
    sheet, catalog = workbook.create_sheet(), polib.POFile(wrapwidth=0)
    for en, my in pairs:
        sheet.append([en, my])
        catalog.append(polib.POEntry(msgid=en, msgstr=my))
    workbook.save(directory / "xlsx")
    units = "".join(
        f"<trans-unit>\n<source>{escape(en)}</source>\n<target>{escape(my)}</target>\n</trans-unit>"
        for en, my in pairs
    )
    texts = {
        "TSV": format_unquoted(pairs),
        "JSON Lines": "\n".join(json.dumps(record, ensure_ascii=False) for record in records),
        "TMX": format_tmx(pairs),
        "XLIFF": f"<xliff><file><body>{units}</body></file></xliff>",
        "PO": str(catalog),
    }
    tracks = simulate_tracks(0, len(pairs), jitter=50, map_time=lambda time: time + 1500)
    subtitle_texts = [
        format_subtitles((start, end, pairs[int(index)][side]) for start, end, index in track)
        for side, track in enumerate(tracks)
    ]
    return {
        **{name: write_text(directory / name, text) for name, text in texts.items()},
        "xlsx": directory / "xlsx",
        "Parquet": directory / "parquet",
        "DataFrame": pd.DataFrame(pairs),
        "SRT": tuple(map(write_text, (directory / "en", directory / "my"), subtitle_texts)),
    }


def print_subtitle_accuracy(directory: Path) -> None:
    """Print the precision and recall of pairs, on 10 simulated videos per condition."""
    for jitter in (100, 200, 350):
        correct_count = pair_count = recalled_count = shared_count = 0
        for seed in range(100, 110):
            tracks = simulate_tracks(seed, 1000, jitter, 0.3, 0.05, lambda t: t * 25 / 24 + 7000)
            texts, recalled_ids = map(format_subtitles, tracks), set()
            paths = tuple(map(write_text, (directory / "en", directory / "my"), texts))
            for row in read_rows(paths, None):
                source_ids, target_ids = (set(side.split()) for side in row[1:])
                pair_count += bool(source_ids and target_ids)
                correct_count += source_ids == target_ids
                if source_ids == target_ids:
                    recalled_ids |= source_ids
            recalled_count += len(recalled_ids)
            shared_count += len({cue[2] for cue in tracks[0]} & {cue[2] for cue in tracks[1]})
        precision, recall = correct_count / pair_count, recalled_count / shared_count
        print(f"noise {jitter} ms: precision {precision:.3f}, recall {recall:.3f}")


def main() -> None:
    logging.disable()
    pair_count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    corpus = get_data_directory() / "xnli"
    originals = cycle(read_parallel_lines(corpus / "train.en", corpus / "train.my"))
    pairs = [
        (" ".join([*en.split(), str(n)]), " ".join([*my.split(), str(n)]))
        for n, (en, my) in enumerate(islice(originals, pair_count))
    ]
    with tempfile.TemporaryDirectory() as directory:
        for name, source in create_inputs(pairs, Path(directory)).items():
            start = time.process_time()
            actual = [row[1:] for row in read_rows(source, None)]
            seconds = time.process_time() - start
            print(f"{name}: {seconds:.2f} s, {len(set(pairs) - set(actual))} pairs differ")
        print_subtitle_accuracy(Path(directory))


if __name__ == "__main__":
    main()
