"""`mtprep normalize`, `sentences` and `syllables`."""

from collections.abc import Callable
from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command

_options = options.combine_options(
    options.input_file, options.output_file, options.force, options.zawgyi, options.jobs
)


def _convert_text(convert: Callable[..., str], file: str, **arguments: Any) -> None:
    from mtprep.text.streaming.driver import convert_files

    convert_files(
        lambda block, zawgyi, _: convert(block.text, zawgyi=zawgyi).encode(), file, **arguments
    )


@click.command(cls=Command)
@_options
def normalize(**arguments: Any) -> None:
    """Convert Zawgyi to Unicode and normalise the spelling, line for line."""
    from mtprep.text.forms.filters import BlockFilter
    from mtprep.text.normalization.normalizer import normalize
    from mtprep.text.streaming.content_types import NORMALIZED_MYANMAR_TYPES

    # Tags, ids and columns pass through unchanged, so every form is accepted.
    _convert_text(
        normalize, create_filter=BlockFilter, replaceable=NORMALIZED_MYANMAR_TYPES, **arguments
    )


@click.command(cls=Command)
@_options
def sentences(**arguments: Any) -> None:
    """Put each Myanmar or English sentence on a line of its own."""
    from mtprep.text.sentences import split_sentences

    _convert_text(split_sentences, **arguments)


@click.command(cls=Command)
@_options
def syllables(**arguments: Any) -> None:
    """Split Myanmar text into syllables."""
    from mtprep.text.syllables import insert_syllable_spaces

    _convert_text(insert_syllable_spaces, **arguments)
