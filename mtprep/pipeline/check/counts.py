"""The statistics that `check` collects for one split of a corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from mtprep.corpus.factor_streams import extract_factor
from mtprep.corpus.parallel.pairs import Pairs
from mtprep.factors import unescape
from mtprep.files import join_lines, split_lines
from mtprep.filtering.adequacy.distribution import ScoreDistribution
from mtprep.filtering.adequacy.filters import ADEQUACY_REASONS
from mtprep.filtering.chain import (
    DUPLICATE_REASONS,
    FAULT_REASONS,
    OVERLAP_REASONS,
    REASONS,
    RULE_REASONS,
    FilterChain,
)
from mtprep.filtering.deduplication import DuplicateFilter
from mtprep.filtering.hash_set import Hashes, HashSet
from mtprep.filtering.mismatches import (
    LogLengths,
    compute_log_lengths,
    find_length_outliers,
    has_number_mismatch,
)
from mtprep.languages import LANGUAGES
from mtprep.pipeline.check.findings import Finding, Json, list_shifts
from mtprep.pipeline.prepare.batches import Batch
from mtprep.pipeline.prepare.sources import SourceReader
from mtprep.tagging.tagger import Tagger
from mtprep.text import EXTENDED_RANGES
from mtprep.text.forms.win_fonts import is_win_font_line
from mtprep.text.normalization import repairs
from mtprep.text.normalization.spelling import canonicalize_text
from mtprep.text.scripts import has_myanmar_letter

ENCODING_FINDINGS = ("zawgyi", "win_fonts", "other_languages", "replacement_characters", "mojibake")

_ENCODING_PATTERNS = {
    # Letters of Shan, Mon and Karen that Burmese does not use.
    "other_languages": re.compile(f"[\u1022\u1028\u1033-\u1035\u105a-\u109f{EXTENDED_RANGES}]"),
    "replacement_characters": re.compile("[\ufffd?](?:(?<=\ufffd)|[?]{4})"),
    # UTF-8 that was read as Latin-1 or Windows-1252: Myanmar, curly quotes and accented letters.
    "mojibake": re.compile("[áâ][\x80€]|Ã[\xa1-\xbf]"),
}


def _describe_lengths(histogram: Counter[int]) -> Json:
    lengths, counts = np.array(sorted(histogram.items())).T
    median, percentile_95 = np.quantile(
        lengths, [0.5, 0.95], weights=counts, method="inverted_cdf"
    ).tolist()
    token_count = int(lengths @ counts)
    mean, max_length = token_count / int(counts.sum()), int(lengths[-1])
    return {
        "tokens": token_count,
        "mean": mean,
        "median": median,
        "p95": percentile_95,
        "max": max_length,
    }


def _compute_token_fraction(words: Counter[bytes], selected_words: Iterable[bytes]) -> float:
    """Return the fraction of the tokens in `words` that are among `selected_words`."""
    return sum(words[word] for word in selected_words) / max(words.total(), 1)


class SplitStatistics:
    """Accumulates the statistics of the `split` of `reader`, and the reasons from `filters`."""

    def __init__(self, filters: FilterChain, reader: SourceReader, split: str) -> None:
        self.filters, self._get_location = filters, reader.get_location
        self._is_held_out = split != "train"
        self._is_scored = reader.sources[0].settings.has_adequacy_filters
        self._findings: defaultdict[str, Finding] = defaultdict(Finding)
        self._duplicates = DuplicateFilter()
        self._scores = ScoreDistribution(reader.get_location)
        self._word_counts = {language: Counter[bytes]() for language in LANGUAGES}
        self._histograms = {language: Counter[int]() for language in LANGUAGES}
        self._hashes = {language: HashSet() for language in LANGUAGES}
        self._log_lengths: dict[str, list[LogLengths]] = {language: [] for language in LANGUAGES}
        self._line_numbers: list[NDArray[np.int64]] = []
        self._offsets: list[NDArray[np.int8]] = []
        # Dev and test only: the hash of each line, and whether the line has tokens.
        self._line_hashes: defaultdict[str, list[tuple[Hashes, NDArray[np.bool_]]]] = defaultdict(
            list
        )

    def _record_finding(self, name: str, pairs: Pairs, mask: Iterable[object]) -> None:
        self._findings[name].add_lines(compress(pairs.lines, mask))

    def add_text_findings(self, pairs: Pairs, is_syllable_spaced: bool) -> None:
        """Record the findings of `pairs`, as they were read, that need no tokens."""
        english, myanmar, lines, zawgyi_lines = pairs
        self._findings["zawgyi"].add_lines(zawgyi_lines)
        self._record_finding("win_fonts", pairs, map(is_win_font_line, myanmar))
        if is_syllable_spaced:
            self._record_finding("syllables", pairs, map(has_myanmar_letter, myanmar))
        pair_texts = list(map(str.__add__, english, myanmar))
        for name, pattern in _ENCODING_PATTERNS.items():
            self._record_finding(name, pairs, map(pattern.search, pair_texts))
        normalized_lines = split_lines(canonicalize_text(join_lines(myanmar)))
        for line, original, normalized in zip(lines, myanmar, normalized_lines, strict=True):
            if original != normalized:
                for repair_type in repairs.classify_repairs(original, normalized):
                    self._findings[repair_type].add_lines([line])
        self._record_finding(
            "different_numbers", pairs, map(has_number_mismatch, english, normalized_lines)
        )

    def add_batch(self, batch: Batch) -> None:
        """Update the statistics with the tokens of `batch`."""
        pairs, measures = batch.pairs, batch.measures
        words = extract_factor(b"\n".join([*batch.myanmar, b""]), "word")
        sides = (
            (
                pairs.english,
                b" ".join(batch.english),
                measures.english_token_counts,
                measures.english_hashes,
            ),
            (pairs.myanmar, words, measures.myanmar_token_counts, measures.myanmar_hashes),
        )
        for language, (lines, tokens, counts, hashes) in zip(LANGUAGES, sides, strict=True):
            self._word_counts[language].update(tokens.split())
            self._histograms[language].update(counts.tolist())
            self._log_lengths[language].append(compute_log_lengths(lines))
            self._record_finding(
                f"repeated_{language}", pairs, ~self._hashes[language].add(hashes) & (counts > 0)
            )
            if self._is_held_out:
                self._line_hashes[language].append((hashes, counts > 0))
        self._apply_filters(batch)
        self._line_numbers.append(np.array(pairs.lines, np.int64))
        self._offsets.append(measures.adequacy["offset"].copy())

    def _apply_filters(self, batch: Batch) -> None:
        pairs, measures = batch.pairs, batch.measures
        reasons = self.filters.apply_filters(measures)
        masks = {reason: reasons == reason for reason in REASONS}
        # A duplicate is reported even if `prepare` would list it under another filter.
        is_valid = ~np.isin(reasons, RULE_REASONS)
        masks[DuplicateFilter.reason][is_valid] = self._duplicates.score(measures.select(is_valid))
        for reason, mask in masks.items():
            self._record_finding(reason, pairs, mask.tolist())
        self._scores.add_batch(pairs, measures.adequacy, reasons)

    def _serialize_findings(self, *names: str) -> Json:
        return {name: self._findings[name].build_json(self._get_location) for name in names}

    def _serialize_lines(self, selection: NDArray[np.intp] | NDArray[np.bool_]) -> Json:
        finding = Finding()
        finding.add_lines(np.concatenate(self._line_numbers)[selection].tolist())
        return finding.build_json(self._get_location)

    def _describe_misalignment(self) -> Json:
        english, myanmar = (np.concatenate(self._log_lengths[language]) for language in LANGUAGES)
        lines, offsets = np.concatenate(self._line_numbers), np.concatenate(self._offsets)
        return {
            **self._serialize_findings(*ADEQUACY_REASONS),
            "odd_lengths": self._serialize_lines(find_length_outliers(english, myanmar)),
            **self._serialize_findings("different_numbers"),
            "shifts": list_shifts(lines, offsets, self._get_location),
        }

    def _describe_overlap(self, training: SplitStatistics) -> Json:
        english_mask, myanmar_mask = (
            np.concatenate(
                [
                    training._hashes[language].contains(hashes) & has_tokens
                    for hashes, has_tokens in self._line_hashes[language]
                ]
            )
            for language in LANGUAGES
        )
        return self._serialize_lines(english_mask | myanmar_mask)

    def _compute_unknown_word_rates(
        self, tagger: Tagger, languages: Iterable[str], training: SplitStatistics | None
    ) -> Json:
        spellings = {word: unescape(word.decode()) for word in self._word_counts["my"]}
        unknown_words = (
            word
            for word, text in spellings.items()
            if has_myanmar_letter(text) and not tagger.knows(text)
        )
        rates = {"tagger": _compute_token_fraction(self._word_counts["my"], unknown_words)}
        for language in languages:
            if training:
                words, training_words = (
                    self._word_counts[language],
                    training._word_counts[language],
                )
                rates[language] = _compute_token_fraction(
                    words, words.keys() - training_words.keys()
                )
        return rates

    def build_report(self, tagger: Tagger, training: SplitStatistics | None) -> Json:
        """Return the split's JSON report, with unknown word rates for `tagger`.

        For dev and test, `training` is the statistics of the training split, to compare with.
        """
        is_parallel = bool(self._word_counts["en"])
        languages = LANGUAGES if is_parallel else ("my",)
        duplicate_names = [f"repeated_{language}" for language in languages]
        if is_parallel:
            duplicate_names[:0] = DUPLICATE_REASONS
        fault_names = FAULT_REASONS if training else (*FAULT_REASONS, *OVERLAP_REASONS)
        return {
            "pairs": sum(map(len, self._line_numbers)),
            "encoding": self._serialize_findings(*ENCODING_FINDINGS),
            "spelling": self._serialize_findings(*repairs.REPAIR_TYPES),
            "spacing": self._serialize_findings("syllables"),
            "lengths": {
                language: _describe_lengths(self._histograms[language]) for language in languages
            },
            "duplicates": self._serialize_findings(*duplicate_names),
            "faults": self._serialize_findings(*fault_names) if is_parallel else None,
            "misalignment": self._describe_misalignment() if is_parallel else None,
            "adequacy": self._scores.build_json() if is_parallel and self._is_scored else None,
            "unknown_words": self._compute_unknown_word_rates(tagger, languages, training),
            "overlap": self._describe_overlap(training) if training else None,
        }
