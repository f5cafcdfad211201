"""The tables of a corpus's adequacy scores, from the `adequacy` of prepare.json or of `check`."""

import math
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from mtprep.pipeline.scores.tables import Table

_MAX_BAR_LENGTH = 30


def format_location(record: Mapping[str, Any]) -> str:
    """Return any `corpus` of `record`, the name of any `file`, and its `line`."""
    values = record.get("corpus"), PurePath(record.get("file", "")).name, str(record["line"])
    return " ".join(filter(None, values))


def build_histogram_table(adequacy: Mapping[str, Any]) -> Table:
    """Return the number of pairs in each range of scores, with a bar."""
    counts = adequacy["histogram"]
    total, max_count = max(sum(counts), 1), max(*counts, 1)
    rows = [
        [
            f"{index / len(counts):.1f} to {(index + 1) / len(counts):.1f}",
            f"{count:,} ({count / total:.1%})",
            "█" * math.ceil(_MAX_BAR_LENGTH * count / max_count),
        ]
        for index, count in enumerate(counts)
    ]
    note = f"A score below {adequacy['threshold']} marks a shifted, misaligned or truncated pair."
    return Table("Adequacy scores", ["score", "pairs", ""], rows, [note], is_text=True)


def build_threshold_table(adequacy: Mapping[str, Any]) -> Table:
    """Return the pairs whose scores are nearest to the threshold, on each side."""
    rows = [
        [
            f"{example['score']:.4f}",
            example["reason"] or "kept",
            format_location(example),
            example["english"],
            example["myanmar"],
        ]
        for example in (*reversed(adequacy["below"]), *adequacy["above"])
    ]
    header = ["score", "outcome", "line", "English", "Myanmar"]
    return Table("Pairs nearest to the adequacy threshold", header, rows, is_text=True)
