"""MyanBERTa: from raw text to a pre-trained encoder that plain transformers can load."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mtprep.corpus.annotated.loading import Annotated, read_annotated
from mtprep.errors import MtprepError
from mtprep.extras import require_extra
from mtprep.files import StrPath, compute_file_digest, ensure_path_list
from mtprep.files.directories import stage_new_directory
from mtprep.files.writing import atomic_write, write_json
from mtprep.neural.checkpoints import (
    compute_checkpoint_path,
    get_checkpoint_directory,
    remove_checkpoints,
)
from mtprep.tagging.files import tag_file
from mtprep.tagging.pretraining.settings import PretrainSettings
from mtprep.tagging.tagger import Tagger, load_tagger
from mtprep.tagging.training.examples import build_gold_text
from mtprep.tagging.training.trainer import Paths
from mtprep.text.normalization.spelling import SpaceMode

CARD_FILE = "pretraining.json"


def _segment_texts(
    texts: Sequence[StrPath],
    sentences: Sequence[Annotated],
    tagger: Tagger,
    settings: PretrainSettings,
    directory: Path,
    jobs: int | None,
) -> list[Path]:
    """Write a word-segmented file to `directory` for each of `texts`, and one for `sentences`."""
    paths = [directory / f"{index}.words" for index in range(len(texts) + 1)]
    spacing: Any = "ignore" if settings.ignore_spaces else "boundary"
    for text, path in zip(texts, paths, strict=False):
        tag_file(text, path, tagger=tagger, format="words", spacing=spacing, jobs=jobs)
    with atomic_write(paths[-1]) as stream:
        stream.write(
            tagger.render(build_gold_text(sentences, SpaceMode.IGNORE).text, "words", zawgyi=False)
        )
    return paths


def write_encoder(
    texts: Sequence[StrPath],
    corpora: Sequence[StrPath],
    tagger: Tagger,
    settings: PretrainSettings,
    output_directory: Path,
    checkpoint_directory: Path,
    processes: int | None,
    jobs: int | None,
) -> dict[str, Any]:
    """Pre-train an encoder into the empty `output_directory`, and return its model card.

    Training saves to and resumes from `checkpoint_directory`. `pretrain` describes the other
    parameters.
    """
    require_extra("pre-training")
    if not texts and not corpora:
        raise MtprepError("pre-training needs at least one text file or annotated corpus")
    from mtprep.tagging.pretraining import byte_bpe, masked_lm

    staging_directory = output_directory / "scratch"
    staging_directory.mkdir()
    paths = _segment_texts(
        texts, read_annotated(corpora), tagger, settings, staging_directory, jobs
    )
    tokenizer = byte_bpe.train_tokenizer(paths, settings, output_directory)
    ids_path = staging_directory / "pieces"
    piece_count = byte_bpe.write_piece_ids(tokenizer, paths, ids_path)
    checkpoint_file = compute_checkpoint_path(
        checkpoint_directory, asdict(settings), compute_file_digest(ids_path)
    )
    losses = masked_lm.train_masked_lm(
        ids_path, settings, output_directory, checkpoint_file, processes, jobs
    )
    shutil.rmtree(staging_directory)
    card = {"settings": asdict(settings), "pieces_of_text": piece_count, "held_out_loss": losses}
    write_json(output_directory / CARD_FILE, card)
    return card


def pretrain(
    texts: Paths,
    output: StrPath,
    *,
    corpora: Paths = (),
    tagger: Tagger | None = None,
    processes: int | None = None,
    jobs: int | None = None,
    **options: Any,
) -> list[float]:
    """Pre-train RoBERTa on the raw files `texts`, and return the held-out loss of each evaluation.

    output: the model directory to create. An interrupted call resumes from OUTPUT.checkpoints.
    corpora: annotated files, of which only the text is used.
    tagger: the word segmenter. None selects the default model.
    processes: the number of data-parallel processes, by default one per GPU.
    jobs: the number of CPU cores to use, by default all.
    options: the fields of `PretrainSettings`.
    """
    settings, checkpoint_directory = PretrainSettings(**options), get_checkpoint_directory(output)
    paths = ensure_path_list(texts), ensure_path_list(corpora)
    with stage_new_directory(output, CARD_FILE) as directory:
        segmenter = tagger or load_tagger()
        card = write_encoder(
            *paths, segmenter, settings, directory, checkpoint_directory, processes, jobs
        )
    remove_checkpoints(checkpoint_directory)
    return list(card["held_out_loss"])
