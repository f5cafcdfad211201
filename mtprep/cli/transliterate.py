"""`mtprep transliterate`."""

from typing import Any

import click

from mtprep.cli import options
from mtprep.cli.command import Command


@click.command(cls=Command)
@options.combine_options(options.input_file, options.output_file, options.force, options.zawgyi)
def transliterate(file: str, **arguments: Any) -> None:
    """Write English names in Myanmar and Myanmar names in English, one per line."""
    from mtprep.text.streaming.driver import convert_files
    from mtprep.translation.transliteration.transliterator import transliterate

    convert_files(
        lambda block, zawgyi, _: transliterate(block.text, zawgyi=zawgyi).encode(),
        file,
        jobs=1,
        **arguments,
    )
