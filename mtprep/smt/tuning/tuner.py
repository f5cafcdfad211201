"""The tuning loop: decode the dev set, pool the n-best lists, optimise the weights, and repeat."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mtprep.kernels.ragged import Array
from mtprep.metrics.bleu import Bleu, compute_bleu_statistics
from mtprep.metrics.symbols import hash_words
from mtprep.progress import track_progress
from mtprep.smt.features import Feature, get_tuned_mask, get_weights, replace_weights
from mtprep.smt.settings import TuningSettings
from mtprep.smt.tuning.mert import run_mert
from mtprep.smt.tuning.mira import run_mira
from mtprep.smt.tuning.pool import NBestPool, merge_pools

# The maximum L1 distance of one update, as a fraction of the L1 norm of the weights.
_TRUST_RADIUS = 0.3
_OPTIMIZERS = {"mert": run_mert, "mira": run_mira}


class DevSet(NamedTuple):
    """The dev set, as tuning uses it."""

    # Decodes it with these weights. Returns the offsets of the n-best lists, the translations in
    # the scored units, and float64 [translation_count, weight_count] feature values.
    translate: Callable[[Sequence[Feature]], tuple[Array, list[str], Array]]
    references: list[str]  # in the scored units


class TuningResult(NamedTuple):
    """The features of the round with the best dev BLEU, and the dev BLEU of every round."""

    features: list[Feature]
    bleu_by_round: list[float]


def _clip_to_trust_region(current: Array, proposed: Array) -> Array:
    """Move from `current`, rescaled to the norm of `proposed`, towards it by up to _TRUST_RADIUS.

    The n-best lists represent only translations near the current weights, so a large step usually
    lowers BLEU sharply.
    """
    norm = np.abs(proposed).sum() or 1
    start = current * norm / (np.abs(current).sum() or 1)
    distance = np.abs(proposed - start).sum() / norm
    return np.asarray(start + (proposed - start) * _TRUST_RADIUS / max(distance, _TRUST_RADIUS))


def run_tuning(
    dev: DevSet, features: Sequence[Feature], settings: TuningSettings, seed: int, jobs: int | None
) -> TuningResult:
    """Tune the weights of `features` on `dev`, with the random `seed` and `jobs` threads.

    Round 0 decodes with the initial weights. Up to `settings.rounds` rounds with new weights
    follow, until one adds no translation to the pool.
    """
    references, rng = [hash_words(dev.references)], np.random.default_rng(seed)
    weights, is_tuned = get_weights(features), get_tuned_mask(features)
    pool: NBestPool | None = None
    features_by_round: list[list[Feature]] = []
    bleus: list[float] = []
    with track_progress("tuning", settings.rounds + 1, "round") as update_progress:
        for _ in range(settings.rounds + 1):
            if pool is not None:
                best_weights = get_weights(features_by_round[int(np.argmax(bleus))])[is_tuned]
                proposed = _OPTIMIZERS[settings.method](pool, best_weights, rng, jobs)
                weights[is_tuned] = _clip_to_trust_region(best_weights, proposed)
            features_by_round.append(replace_weights(features, weights))
            starts, texts, values = dev.translate(features_by_round[-1])
            statistics = compute_bleu_statistics(hash_words(texts), starts, references)
            bleus.append(float(Bleu().score(statistics[starts[:-1]].sum(axis=0))))
            fixed_scores = (values[:, ~is_tuned] * weights[~is_tuned]).sum(axis=1)
            tuned_values = np.ascontiguousarray(values[:, is_tuned])
            round_pool = NBestPool(starts, tuned_values, fixed_scores, statistics)
            previous_size = 0 if pool is None else len(pool.fixed_scores)
            pool = merge_pools(pool or round_pool, round_pool)
            update_progress(1)
            if len(pool.fixed_scores) == previous_size:
                break
    return TuningResult(features_by_round[int(np.argmax(bleus))], bleus)


def tune_reranking(
    starts: Array,
    values: Array,
    hypotheses: list[str],
    references: list[str],
    weights: Array,
    method: str,
    seed: int,
) -> tuple[Array, list[float]]:
    """Tune weights on fixed n-best lists. Return them, and the dev BLEU before and after.

    starts: int64 [sentence_count + 1], the offsets of the lists.
    values: float64 [translation_count, weight_count], feature values.
    hypotheses, references: lines in the scored units.
    weights: float64 [weight_count], the initial weights, which are returned unless BLEU improves.
    method, seed: the optimiser ("mert" or "mira") and its random seed.
    """
    statistics = compute_bleu_statistics(hash_words(hypotheses), starts, [hash_words(references)])
    pool = NBestPool(starts, np.ascontiguousarray(values), np.zeros(len(values)), statistics)
    tuned_weights = _OPTIMIZERS[method](pool, weights, np.random.default_rng(seed), 1)
    best_weights = max(weights, tuned_weights, key=pool.compute_bleu)
    return best_weights, [pool.compute_bleu(weights), pool.compute_bleu(best_weights)]
