"""Training a neural system on a prepared corpus."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import transformers

from mtprep.errors import MtprepError
from mtprep.factors import strip_factors
from mtprep.files import StrPath
from mtprep.neural.batching import Indexes, make_shuffled_batches, make_sorted_batches, pad_rows
from mtprep.neural.checkpoints import compute_checkpoint_path
from mtprep.neural.devices import (
    Batch,
    limit_threads,
    move_to_device,
    select_device,
    set_torch_seed,
)
from mtprep.neural.loop import Schedule, Task, train_network
from mtprep.neural.pretrained import compute_model_fingerprint, open_pretrained
from mtprep.nmt.codecs import Codec, Ids, PretrainedCodec, SubwordCodec, collect_tags
from mtprep.nmt.conversion import write_network
from mtprep.nmt.settings import NmtSettings
from mtprep.nmt.subwords.model import learn_subwords
from mtprep.nmt.subwords.settings import SubwordSettings
from mtprep.nmt.system import NeuralManifest, write_neural_manifest
from mtprep.nmt.transformer import (
    IGNORE_INDEX,
    TranslationLoss,
    create_model,
    load_pretrained_model,
)

MAX_PAIRS = 5_000_000
_LEARNING_RATE, _FINE_TUNING_LEARNING_RATE = 2.5e-3, 5e-5

logger = logging.getLogger(__name__)

Pair = tuple[Ids, Ids]


class Corpus(NamedTuple):
    """Aligned tokenised lines. The final `back_translated` sources are back-translations."""

    sources: Sequence[str]
    targets: Sequence[str]
    back_translated: int = 0


def _encode_corpus(codec: Codec, corpus: Corpus, dropout: float = 0.0, seed: int = 0) -> list[Pair]:
    sources = codec.encode_sources(corpus.sources, dropout, seed)
    synthetic_start = len(sources) - corpus.back_translated
    sources[synthetic_start:] = map(codec.mark_back_translated, sources[synthetic_start:])
    return list(zip(sources, codec.encode_targets(corpus.targets, dropout, seed + 1), strict=True))


def _get_pair_lengths(pairs: Sequence[Pair]) -> list[int]:
    return [max(len(source), len(target)) for source, target in pairs]


def _drop_long_pairs(pairs: list[Pair], max_length: int) -> list[Pair]:
    return [pair for pair in pairs if max(map(len, pair)) <= max_length]


def _collate_batch(pairs: Sequence[Pair], indices: Indexes, padding_id: int) -> Batch:
    sources, targets = zip(*(pairs[index] for index in indices), strict=True)
    return {
        "sources": pad_rows(sources, padding_id),
        "source_mask": pad_rows([[1] * len(ids) for ids in sources]),
        "targets": pad_rows(targets, IGNORE_INDEX),
    }


def _create_task(
    name: str,
    model: Any,
    codec: Codec,
    corpus: Corpus,
    train_pairs: list[Pair],
    dev_pairs: list[Pair],
    settings: NmtSettings,
) -> Task[Any]:
    network = TranslationLoss(model, settings.label_smoothing)
    padding_id, max_tokens = model.config.pad_token_id, settings.batch_tokens

    def sample_batches(_: int, rng: np.random.Generator) -> list[tuple[list[Pair], Indexes]]:
        pairs = train_pairs
        if settings.subword_dropout:
            seed = int(rng.integers(1 << 31))
            sampled_pairs = _encode_corpus(codec, corpus, settings.subword_dropout, seed)
            pairs = _drop_long_pairs(sampled_pairs, settings.max_length) or train_pairs
        batches = make_shuffled_batches(_get_pair_lengths(pairs), max_tokens, max_tokens, rng)
        return [(pairs, indices) for indices in batches]

    def load_batch(item: tuple[list[Pair], Indexes], _: np.random.Generator) -> Batch:
        return _collate_batch(*item, padding_id) | {"weight": 1 / max_tokens}

    def compute_dev_accuracy() -> float:
        """Return the fraction of reference pieces that are predicted under teacher forcing."""
        correct_count = 0
        for indices in make_sorted_batches(_get_pair_lengths(dev_pairs), max_tokens, max_tokens):
            batch = move_to_device(_collate_batch(dev_pairs, indices, padding_id), select_device())
            predicted = network.compute_logits(batch).argmax(2)
            correct_count += int((predicted == batch["targets"]).sum())
        return correct_count / sum(len(target) for _, target in dev_pairs)

    return Task(
        name=name,
        network=network,
        list_steps=sample_batches,
        load_batch=load_batch,
        compute_score=compute_dev_accuracy if dev_pairs else None,
        score_name="accuracy",
    )


def _create_codec(corpus: Corpus, languages: tuple[str, str], settings: NmtSettings) -> Codec:
    if settings.pretrained:
        tokenizer = open_pretrained(transformers.AutoTokenizer, settings.pretrained)
        codec = PretrainedCodec(tokenizer, languages, settings.language_codes)
        if languages[0] == "my":
            myanmar_rows = codec.encode_sources(corpus.sources[:1000])
        else:
            myanmar_rows = codec.encode_targets(corpus.targets[:1000])
        ids = [id_ for row in myanmar_rows for id_ in row]
        if (unknown_count := ids.count(tokenizer.unk_token_id)) > len(ids) / 10:
            raise MtprepError(
                f"the tokenizer does not support the Myanmar script: {unknown_count:,} of "
                f"{len(ids):,} pieces are unknown, expected at most 10%",
                settings.pretrained,
            )
        return codec
    lines = [*corpus.sources, *corpus.targets]
    subwords = learn_subwords(
        map(strip_factors, lines),
        SubwordSettings(size=settings.pieces, algorithm=settings.algorithm, input="words"),
    )
    return SubwordCodec(subwords, collect_tags(lines) if settings.pos else [], languages[1])


def _create_schedule(settings: NmtSettings) -> Schedule:
    default_rate = _FINE_TUNING_LEARNING_RATE if settings.pretrained else _LEARNING_RATE
    return Schedule(
        epochs=settings.epochs,
        rates={"": settings.learning_rate or default_rate},
        seed=settings.seed,
        warmup=0.1,
        weight_decay=0.01 if settings.pretrained else 0.1,
        beta2=0.98,
        clip=1.0,
        patience=settings.patience,
        average=settings.average,
    )


def _encode_training_pairs(name: str, codec: Codec, corpus: Corpus, max_length: int) -> list[Pair]:
    pairs = _drop_long_pairs(_encode_corpus(codec, corpus), max_length)
    if not pairs:
        raise MtprepError(f"every pair has over {max_length} pieces. Raise max_length")
    if skipped_count := len(corpus.sources) - len(pairs):
        logger.warning(
            f"{name}: skipped {skipped_count:,} pairs longer than max_length ({max_length} pieces)"
        )
    return pairs


def train_system(
    name: str,
    corpus: Corpus,
    dev: Corpus,
    languages: tuple[str, str],
    settings: NmtSettings,
    text_settings: dict[str, str],
    output_directory: Path,
    checkpoint_directory: StrPath | None,
    jobs: int | None,
) -> dict[str, Any]:
    """Train on `corpus` with `jobs` threads, write the system, and return training statistics.

    name: the system's name in log messages.
    dev: the pairs for early stopping. It may be empty.
    languages: the source and target languages.
    text_settings: how `corpus` was tokenised. Inference tokenises raw text in the same way.
    checkpoint_directory: where training saves its state to resume from, or None.
    """
    if (pair_count := len(corpus.sources)) > MAX_PAIRS:
        raise MtprepError(f"the corpus has {pair_count:,} pairs, over the limit of {MAX_PAIRS:,}")
    set_torch_seed(settings.seed)
    model = load_pretrained_model(settings) if settings.pretrained else None
    codec = _create_codec(corpus, languages, settings)
    if isinstance(codec, SubwordCodec):
        model = create_model(codec, settings)
    else:
        # Fail before training if CTranslate2 cannot convert the model.
        write_network(model, codec, output_directory)
    pairs = _encode_training_pairs(name, codec, corpus, settings.max_length)
    pretrained_id = settings.pretrained and compute_model_fingerprint(settings.pretrained)
    training_settings = asdict(settings) | {"beam": 0}  # The beam does not affect training.
    checkpoint = compute_checkpoint_path(
        checkpoint_directory, corpus, dev, codec.names, training_settings, pretrained_id
    )
    dev_pairs = _drop_long_pairs(_encode_corpus(codec, dev), settings.max_length)
    task = _create_task(name, model, codec, corpus, pairs, dev_pairs, settings)
    with limit_threads(jobs):
        curve = train_network(task, _create_schedule(settings), checkpoint)
    write_network(model, codec, output_directory)
    manifest = NeuralManifest(
        languages=languages,
        text=text_settings,
        tags=codec.tags if isinstance(codec, SubwordCodec) else [],
        is_pretrained=isinstance(codec, PretrainedCodec),
        language_codes=codec.language_codes if isinstance(codec, PretrainedCodec) else None,
        max_source_length=max(len(source) for source, _ in pairs),
        length_ratio=float(
            np.quantile([len(target) / len(source) for source, target in pairs], 0.99)
        ),
        beam=settings.beam,
    )
    write_neural_manifest(manifest, output_directory)
    weight_count = sum(parameter.numel() for parameter in task.network.parameters())
    return {
        "pairs": len(pairs),
        "pieces": len(codec.names),
        "weights": weight_count,
        "curve": curve,
    }
