"""Encoding and decoding whole files, line for line."""

from mtprep.files import Block, StrPath, get_display_name, join_lines, split_lines
from mtprep.nmt.subwords.model import Subwords
from mtprep.nmt.subwords.pieces import copy_factors_to_pieces, decode_piece_line
from mtprep.nmt.subwords.reading import PieceFilter, TextReader
from mtprep.text.streaming.driver import InputFile, convert_files
from mtprep.text.zawgyi import ZawgyiMode


def encode_subwords(
    model: Subwords,
    path: StrPath,
    output: StrPath,
    *,
    spell: bool = False,
    dropout: float = 0.0,
    seed: int = 0,
    factored: bool | None = None,
    zawgyi: bool | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> None:
    """Normalise the file `path` and write its pieces by `model` to `output`, on `jobs` threads.

    spell, dropout, seed: as for `Subwords.encode`.
    factored: whether tokens have factors, which are copied to each piece. None detects it.
    zawgyi: whether the input is Zawgyi. None detects it.
    force: overwrite `output` whatever it contains.
    """
    reader = TextReader(get_display_name(path), model.input, factored)

    def convert_block(block: Block, zawgyi: ZawgyiMode, _: InputFile) -> bytes:
        lines, factors = reader.parse_block(block, zawgyi)
        if not (dropout or spell or factors):
            return model.render_normalized_lines(lines)
        if dropout:
            # Each line is seeded separately, because block boundaries in a pipe vary between runs.
            rows = [
                model.encode_normalized_lines([line], spell, dropout, hash((seed, line_number)))[0]
                for line_number, line in enumerate(lines, block.first_line)
            ]
        else:
            rows = model.encode_normalized_lines(lines, spell)
        if factors:
            rows = list(map(copy_factors_to_pieces, rows, factors))
        return join_lines(map(" ".join, rows)).encode()

    convert_files(
        convert_block, path, output, jobs, zawgyi, create_filter=lambda _: reader, force=force
    )


def decode_subwords(path: StrPath, output: StrPath, *, force: bool = False) -> None:
    """Join the pieces in the file `path`, which may have factors, and write the text to `output`.

    This needs no model. `force` overwrites `output` whatever it contains.
    """

    def convert_block(block: Block, *_: object) -> bytes:
        return join_lines(map(decode_piece_line, split_lines(block.text))).encode()

    convert_files(convert_block, path, output, 1, False, create_filter=PieceFilter, force=force)
