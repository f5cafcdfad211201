"""Saving a trained network for transformers, and converting it to int8 for CTranslate2."""

from pathlib import Path
from typing import Any

import transformers
from ctranslate2.converters import TransformersConverter
from tokenizers import Tokenizer, models

from mtprep.errors import MtprepError
from mtprep.neural.pretrained import silence_transformers
from mtprep.nmt.codecs import Codec, PretrainedCodec, SubwordCodec
from mtprep.nmt.system import CTRANSLATE2_DIRECTORY, SUBWORDS_FILE, TRANSFORMERS_DIRECTORY


def _build_vocabulary_tokenizer(codec: SubwordCodec) -> Any:
    """Return a tokenizer that holds only the vocabulary, which is all that the converter reads."""
    vocabulary = {name: id_ for id_, name in enumerate(codec.names)}
    special_tokens = {
        "unk_token": codec.names[codec.subwords.unknown_id],
        "bos_token": codec.names[codec.subwords.start_id],
        "eos_token": codec.names[codec.subwords.end_id],
        "pad_token": codec.names[codec.subwords.padding_id],
    }
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=special_tokens["unk_token"]))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special_tokens)


def write_network(model: Any, codec: Codec, directory: Path) -> None:
    """Save `model` in both formats, and the tokenizer of `codec`, in the system's `directory`."""
    transformers_directory = directory / TRANSFORMERS_DIRECTORY
    with silence_transformers():
        model.save_pretrained(transformers_directory)
        if isinstance(codec, SubwordCodec):
            codec.subwords.save(directory / SUBWORDS_FILE)
            _build_vocabulary_tokenizer(codec).save_pretrained(transformers_directory)
        elif isinstance(codec, PretrainedCodec):
            codec.tokenizer.save_pretrained(transformers_directory)
        try:
            converter = TransformersConverter(str(transformers_directory))
            converter.convert(
                str(directory / CTRANSLATE2_DIRECTORY), quantization="int8", force=True
            )
        except ValueError as error:
            reason = str(error).partition(" (")[0]
            raise MtprepError(f"CTranslate2 does not support this model type: {reason}") from error
