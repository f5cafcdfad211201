"""MyanBERTa's byte-level BPE tokenizer, trained on word-segmented text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from mtprep.files.reading import read_blocks
from mtprep.tagging.pretraining.settings import PretrainSettings

SPECIAL_TOKENS = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"}
BOS_ID, PAD_ID, EOS_ID, _, MASK_ID = range(len(SPECIAL_TOKENS))
_MAX_WORD_LENGTH = 200  # Learning the merges of a word takes time quadratic in its length.


def _read_line_blocks(paths: Sequence[Path]) -> Iterator[list[str]]:
    for path in paths:
        yield from (list(filter(None, block.text.split("\n"))) for block in read_blocks(path))


def train_tokenizer(
    paths: Sequence[Path], settings: PretrainSettings, output_directory: Path
) -> Tokenizer:
    """Learn up to `settings.pieces` pieces from `paths`, and save them in `output_directory`."""
    tokenizer = Tokenizer(models.BPE())
    # RoBERTa's regex treats Myanmar combining marks as punctuation, which splits every syllable.
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.WhitespaceSplit(),
            pre_tokenizers.ByteLevel(add_prefix_space=True, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=settings.pieces,
        special_tokens=list(SPECIAL_TOKENS.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    word_blocks = (
        [word[:_MAX_WORD_LENGTH] for word in " ".join(lines).split()]
        for lines in _read_line_blocks(paths)
    )
    tokenizer.train_from_iterator(map(" ".join, word_blocks), trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", EOS_ID), ("<s>", BOS_ID))
    token_options = {f"{role}_token": token for role, token in SPECIAL_TOKENS.items()}
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        model_max_length=settings.length,
        cls_token=SPECIAL_TOKENS["bos"],
        sep_token=SPECIAL_TOKENS["eos"],
        **token_options,
    ).save_pretrained(output_directory)
    tokenizer.encode_special_tokens = True  # Treat "<mask>" in the input as plain text.
    return tokenizer


def write_piece_ids(tokenizer: Tokenizer, paths: Sequence[Path], output_path: Path) -> int:
    """Encode `paths` with `tokenizer` into `output_path`, and return the number of ids written.

    The ids are int32, with EOS_ID after each line.
    """
    with output_path.open("wb") as stream:
        for lines in _read_line_blocks(paths):
            for encoding in tokenizer.encode_batch_fast(lines, add_special_tokens=False):
                stream.write(np.array([*encoding.ids, EOS_ID], np.int32).tobytes())
        return stream.tell() // 4
