"""Error analysis of translations: BLEU by sentence length, and word F score by POS tag."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtprep.factors import SEPARATOR, unescape
from mtprep.files import join_lines
from mtprep.metrics.bleu import Bleu
from mtprep.pipeline.scores.documents import Document
from mtprep.pipeline.scores.tables import Table
from mtprep.pipeline.scores.units import is_myanmar, select_unit
from mtprep.tagging.tagger import load_tagger

_LENGTH_BUCKET_COUNT = 5


class Comparison(NamedTuple):
    """The texts that a report compares, in Unicode, and the name of the requested scoring unit."""

    systems: Sequence[Document]
    references: Sequence[Document]
    source: Document | None
    unit: str


def _format_range(low: int, high: int) -> str:
    return f"{low} to {high}" if low < high else str(low)


def build_length_table(
    systems: Sequence[Document], references: Sequence[Document], unit_name: str
) -> Table:
    """Return the BLEU of `systems` by quantile of the first reference's length in `unit_name`."""
    unit = select_unit(unit_name, references)
    system_texts = [unit.tokenize_lines(system.lines) for system in systems]
    reference_texts = [unit.tokenize_lines(reference.lines) for reference in references]
    statistics = Bleu().statistics(system_texts, reference_texts)
    lengths = np.array([len(line.split()) for line in reference_texts[0]])
    boundaries = np.quantile(lengths, np.arange(1, _LENGTH_BUCKET_COUNT) / _LENGTH_BUCKET_COUNT)
    buckets = np.searchsorted(boundaries, lengths)
    masks = [buckets == bucket for bucket in np.unique(buckets)]
    rows = [["sentences", *(f"{mask.sum():,}" for mask in masks)]]
    for system, system_statistics in zip(systems, statistics, strict=True):
        scores = (Bleu().score(system_statistics[mask].sum(0)) for mask in masks)
        rows.append([system.name, *(f"{score:.2f}" for score in scores)])
    header = [_format_range(lengths[mask].min(), lengths[mask].max()) for mask in masks]
    note = f"By the length of the reference, in the unit that is scored: {unit.name}."
    return Table("BLEU by sentence length", ["length", *header], rows, [note])


def _count_tagged_tokens(document: Document) -> list[Counter[str]]:
    """Tag `document` with the default model, and count the word|POS tokens of each line."""
    text = unescape(join_lines(document.lines))
    lines = load_tagger().render(text, spacing="ignore", zawgyi=False).decode().split("\n")
    return [Counter(line.split()) for line in lines[:-1]]


def _count_tags(sentences: Iterable[Counter[str]]) -> Counter[str]:
    tokens = (token for sentence in sentences for token in sentence.elements())
    return Counter(token.partition(SEPARATOR)[2] for token in tokens)


def build_tag_table(systems: Sequence[Document], reference: Document) -> Table:
    """Return, per POS tag, the bag-of-words F score of `systems` against a Myanmar `reference`."""
    reference_tokens = _count_tagged_tokens(reference)
    reference_counts = _count_tags(reference_tokens)
    tags = [tag for tag, _ in reference_counts.most_common()]
    rows = [["words", *(f"{reference_counts[tag]:,}" for tag in tags)]]
    for system in systems:
        system_tokens = _count_tagged_tokens(system)
        system_counts = _count_tags(system_tokens)
        match_counts = _count_tags(map(Counter.__and__, system_tokens, reference_tokens))
        f_scores = (
            2 * match_counts[tag] / (system_counts[tag] + reference_counts[tag]) for tag in tags
        )
        rows.append([system.name, *(f"{f_score:.2f}" for f_score in f_scores)])
    note = (
        "F over the words that a sentence shares with its reference. The default model tags both."
    )
    return Table("Words by part of speech", ["tag", *tags], rows, [note])


def build_analysis_tables(comparison: Comparison) -> list[Table]:
    """Return the length table of `comparison`, and the tag table if it applies to the text."""
    systems, references, _, unit_name = comparison
    tables = [build_length_table(systems, references, unit_name)]
    if unit_name != "none" and is_myanmar(references[0]):
        tables.append(build_tag_table(systems, references[0]))
    return tables
