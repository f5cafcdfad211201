"""Tokenising and detokenising files of English, line for line."""

from functools import partial

from mtprep.files import Block, StrPath
from mtprep.files.writing import validate_no_input_overwrite
from mtprep.text.english.factors import add_factors
from mtprep.text.english.spacy_pipeline import require_spacy
from mtprep.text.english.tokenizer import detokenize, tokenize_decoded
from mtprep.text.forms.detection import REJECTED_AS_RAW_TEXT, Form
from mtprep.text.forms.filters import BlockFilter, RawTextFilter
from mtprep.text.streaming.driver import convert_files
from mtprep.text.truecasing import Truecaser

_REJECTED_FORMS = (*REJECTED_AS_RAW_TEXT, Form.MYANMAR)


def tokenize_file(
    path: StrPath,
    output: StrPath,
    *,
    lower: bool,
    truecaser_path: StrPath | None,
    factors: bool,
    force: bool,
) -> None:
    """Tokenise the file `path` into `output`, as Moses does.

    The model at `truecaser_path`, if any, overrides `lower`. `factors` adds the POS tag and lemma
    to each token. `force` is as for `write_output`.
    """
    if factors:
        require_spacy("tagging English")
    validate_no_input_overwrite([output], filter(None, [truecaser_path]))
    truecaser = None if truecaser_path is None else Truecaser.load(truecaser_path)
    lower = lower and truecaser is None

    def convert_block(block: Block, *_: object) -> bytes:
        tokens = tokenize_decoded(block.text, lower=lower)
        if truecaser:
            tokens = truecaser.truecase(tokens)
        if factors:
            tokens = add_factors(tokens, tokenize_decoded(block.text, lower=False), lower=lower)
        return tokens.encode()

    create_filter = partial(RawTextFilter, rejected_forms=_REJECTED_FORMS)
    convert_files(convert_block, path, output, 1, False, create_filter=create_filter, force=force)


def detokenize_file(path: StrPath, output: StrPath, *, capitalize: bool, force: bool) -> None:
    """Detokenise the file `path` into `output`.

    `capitalize` is as for `detokenize`, and `force` as for `write_output`.
    """

    def convert_block(block: Block, *_: object) -> bytes:
        return detokenize(block.text, capitalize=capitalize).encode()

    create_filter = partial(BlockFilter, rejected_forms=_REJECTED_FORMS)
    convert_files(convert_block, path, output, 1, False, create_filter=create_filter, force=force)
