"""Compare `mtprep subword` with sentencepiece's defaults: cuts, losses and pieces.

    python benchmarks/subwords.py [dev|devtest]

Both learn from the Myanmar of xnli's training part and split that of flores, all normalised.
"""

import io
import re
import sys
from itertools import accumulate
from operator import ne
from pathlib import Path

from harness import get_data_directory

SIZES = (1000, 2000, 4000, 8000)
ALGORITHMS = ("unigram", "bpe")
BYTE = re.compile("<0x([0-9A-F]{2})>")


def count_visible_bytes(piece: str) -> int:
    return 1 if BYTE.fullmatch(piece) else len(piece.replace("▁", "").encode())


def compute_inner_cut_percentage(rows: list[list[str]]) -> float:
    """The percentage of cuts that fall inside a Myanmar syllable of `mtprep syllables`."""
    from mtprep.nmt.subwords.model import Subwords
    from mtprep.text.normalization.spelling import canonicalize_text
    from mtprep.text.syllables import syllables

    inside = 0
    for pieces, line in zip(rows, Subwords.decode(rows), strict=True):
        cuts = list(accumulate(map(count_visible_bytes, pieces)))
        start = 0
        if canonicalize_text(line) != line:
            raise ValueError(f"the pieces are no longer normalised: {line}")
        for unit in syllables(line, zawgyi=False):
            end = start + len(unit.encode())
            if "\u1000" <= unit[0] <= "\u103f" or unit[0] == "၎":
                inside += sum(start < cut < end for cut in cuts)
            start = end
    return 100 * inside / sum(len(pieces) - 1 for pieces in rows)


def compare_models(train_path: Path, test_path: Path) -> None:
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    from mtprep.files.reading import read_file_text
    from mtprep.nmt.subwords import SubwordSettings, learn_subwords
    from mtprep.text.normalization.normalizer import normalize

    train, test = (normalize(read_file_text(path)).splitlines() for path in (train_path, test_path))
    print(
        f"{len(test)} lines. Cuts are those inside a syllable; lost lines do not decode from ids."
    )
    for algorithm in ALGORITHMS:
        for size in SIZES:
            stored = io.BytesIO()
            SentencePieceTrainer.train(
                sentence_iterator=iter(train),
                model_writer=stored,
                model_type=algorithm,
                vocab_size=size,
                num_threads=1,
                minloglevel=2,
            )
            plain = SentencePieceProcessor(model_proto=stored.getvalue())
            default_rows = plain.encode(test, out_type=str, num_threads=1)
            lost = sum(map(ne, plain.decode(plain.encode(test, num_threads=1)), test))
            count = sum(map(len, default_rows))
            print(f"{algorithm} {size}")
            cuts = compute_inner_cut_percentage(default_rows)
            print(f"  default {count} pieces, {cuts:.2f}% cuts, {lost} lost")
            model = learn_subwords(train, SubwordSettings(size=size, algorithm=algorithm))
            known = set(model.pieces)
            lost = sum(map(ne, model.decode_ids(model.encode_ids(test)), test))
            for name, spell in (("mtprep ", False), ("--spell", True)):
                mtprep_rows = model.encode(test, spell=spell)
                pieces = [piece for row in mtprep_rows for piece in row]
                print(
                    f"  {name} {len(pieces) / count - 1:+.1%} pieces, "
                    f"{compute_inner_cut_percentage(mtprep_rows):.2f}% cuts, {lost} lost, "
                    f"{sum(map(ne, model.decode(mtprep_rows), test))} lost as text, "
                    f"{sum(piece not in known for piece in pieces) / len(pieces):.1%} unknown",
                    flush=True,
                )


if __name__ == "__main__":
    data, split = get_data_directory(), (sys.argv[1:] or ["devtest"])[0]
    compare_models(data / "xnli/train.my", data / f"flores/{split}.my")
