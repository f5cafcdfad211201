"""`mtprep check`."""

import re
from collections.abc import Iterator
from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.parallel import CorpusCommand, parallel_options, read_options
from mtprep.languages import LANGUAGE_NAMES

_MAX_LINES_SHOWN = 5
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LABELS = {
    "zawgyi": "Zawgyi, which is converted",
    "win_fonts": "Burmese typed in a Win font, which is not converted",
    "syllables": "spaced by syllable, not by word or phrase",
    "other_languages": "letters of Shan, Mon or Karen",
    "replacement_characters": "characters that were lost",
    "mojibake": "UTF-8 read as another encoding",
    "duplicate": "the same pair again",
    "repeated_en": "the same English again",
    "repeated_my": "the same Myanmar again",
    "near_duplicate": "nearly the same pair again",
    "in_training": "a side is also in train",
    "overlap": "a side is also in dev or test",
    "near_overlap": "a side is a near copy of one in dev or test",
    "shifted": "in a shifted or misaligned stretch",
    "misaligned": "not translations of each other",
    "truncated": "one side translates only part of the other",
}
_SECTIONS = {
    "encoding": "Encoding",
    "spelling": "Spelling that is repaired",
    "spacing": "Spacing",
    "duplicates": "Duplicates",
    "faults": "Unusable pairs",
    "misalignment": "Likely misalignment",
    "overlap": "Overlap",
}


def _format_findings(section: dict[str, Any], total: int) -> Iterator[str]:
    from mtprep.pipeline.report.adequacy import format_location

    for shift in section.get("shifts", ()):
        direction = "later" if shift["offset"] > 0 else "earlier"
        start = format_location(shift | {"line": shift["first_line"]})
        yield (
            f"from about line {start} to {shift['last_line']}, "
            f"the Myanmar is {abs(shift['offset'])} {direction} than its English"
        )
    for name, finding in section.items():
        if name != "shifts" and (count := finding["count"]):
            locations = finding.get("locations") or [{"line": line} for line in finding["lines"]]
            lines = ", ".join(map(format_location, locations[:_MAX_LINES_SHOWN]))
            label = _LABELS.get(name, name.replace("_", " "))
            more = ", ..." if count > _MAX_LINES_SHOWN else ""
            yield f"{label}: {count:,} ({count / total:.1%}), at line {lines}{more}"


def _format_adequacy(adequacy: dict[str, Any]) -> Iterator[str]:
    from mtprep.pipeline.report.adequacy import build_histogram_table, build_threshold_table

    histogram, examples = build_histogram_table(adequacy), build_threshold_table(adequacy)
    yield f"  {histogram.title}:"
    yield from (f"    {line}" for line in histogram.format_text().splitlines())
    yield f"  {examples.title}:"
    for score, outcome, location, *sides in examples.rows:
        yield f"    {score} {outcome}, at line {location}"
        # The text may have control characters, which a terminal would interpret.
        yield from (f"      {_CONTROL_CHARACTERS.sub(' ', side)}" for side in sides)


def _format_split(name: str, split: dict[str, Any]) -> Iterator[str]:
    yield f"{name}: {split['pairs']:,} {'pairs' if 'en' in split['lengths'] else 'lines'}"
    if split["unequal_lengths"]:
        yield f"  ERROR: {split['unequal_lengths']}"
    for language, lengths in split["lengths"].items():
        yield (
            "  {}: {tokens:,} tokens; a line has {mean:.1f} on average, "
            "median {median}, 95% up to {p95}, maximum {max}"
        ).format(LANGUAGE_NAMES[language], **lengths)
    rates = (
        f"{rate:.1%} of {LANGUAGE_NAMES[key]} to train"
        if key in LANGUAGE_NAMES
        else f"{rate:.1%} to the tagger"
        for key, rate in split["unknown_words"].items()
    )
    yield f"  Unknown words: {', '.join(rates)}"
    for key, title in _SECTIONS.items():
        if split[key] is not None:
            lines = list(
                _format_findings(
                    {"in_training": split[key]} if key == "overlap" else split[key], split["pairs"]
                )
            )
            yield f"  {title}:{'' if lines else ' nothing found'}"
            yield from (f"    {line}" for line in lines)
    if name == "train" and split["adequacy"]:
        yield from _format_adequacy(split["adequacy"])


@click.command(cls=CorpusCommand)
@parallel_options
@options.process_jobs
@options.as_json
def check(jobs: int | None, as_json: bool, **parameters: Any) -> None:
    """Report on a corpus: encodings, spelling, lengths, duplicates, misalignment and overlap.

    The text is two files, one FILE with both languages, or one FILE of Myanmar.
    Repeat --corpus to check several corpora together, and --test-set for several test sets.
    """
    settings = read_options(parameters)
    from mtprep.pipeline.check.checker import check

    report = check(jobs=jobs, **settings)
    if as_json:
        options.echo_json(report)
    else:
        click.echo(
            "\n\n".join("\n".join(_format_split(*split)) for split in report["parts"].items())
        )
