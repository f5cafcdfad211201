"""Word alignment of a corpus: both directions, on words or on stems, then symmetrisation."""

from collections.abc import Sequence

import numpy as np

from mtprep.concurrency.threads import map_ordered
from mtprep.errors import MtprepError
from mtprep.files import join_lines
from mtprep.kernels.ragged import Ragged
from mtprep.progress import track_progress
from mtprep.smt.alignment.gibbs_sampler import SCHEDULE, sample_links
from mtprep.smt.alignment.links import Links, symmetrize_links
from mtprep.smt.encoded_text import EncodedText
from mtprep.text.scripts import has_myanmar_letter
from mtprep.text.syllables import insert_syllable_spaces

# A cell is a (source word or NULL, target word or NULL) pair within one sentence pair.
MAX_CELLS = 2_000_000_000

# The maximum letters of an English word and syllables of a Myanmar word. None means no limit.
StemLengths = tuple[int | None, int | None]
STEMMING_SCHEMES: dict[str, Sequence[StemLengths]] = {
    "words": [(None, None)],
    "stems": [(None, None), (4, None), (5, 2)],
}

# A small corpus gets more Markov chains, because they differ more and are cheaper.
_TOTAL_CELL_BUDGET = 15_000_000
_MIN_CHAINS, _MAX_CHAINS = 2, 6


def _truncate_words(text: EncodedText, stem_lengths: StemLengths) -> EncodedText:
    max_letters, max_syllables = stem_lengths
    syllabified = insert_syllable_spaces(join_lines(text.words)).split("\n")
    return text.map_words(
        "".join(syllables.split()[:max_syllables])
        if has_myanmar_letter(word)
        else word.lower()[:max_letters]
        for word, syllables in zip(text.words, syllabified, strict=False)
    )


def align_corpus(
    sources: EncodedText,
    targets: EncodedText,
    scheme: str = "words",
    seed: int = 0,
    jobs: int | None = None,
) -> list[Links]:
    """Align `sources` with `targets`, once for each entry of STEMMING_SCHEMES[scheme].

    Only the first factor of a token is used. The result depends on `seed`, but not on `jobs`, the
    number of threads.
    """
    cell_count = int(np.sum((sources.lines.lengths + 1) * (targets.lines.lengths + 1)))
    if cell_count > MAX_CELLS:
        raise MtprepError(
            f"the corpus has {cell_count:,} pairs of words to align, and the limit is {MAX_CELLS:,}"
        )
    chain_count = int(np.clip(_TOTAL_CELL_BUDGET // (cell_count + 1), _MIN_CHAINS, _MAX_CHAINS))
    sides = targets.strip_factors(), sources.strip_factors()
    tasks = [(lengths, direction) for lengths in STEMMING_SCHEMES[scheme] for direction in (0, 1)]
    sweep_count = len(tasks) * chain_count * len(SCHEDULE)
    with track_progress("aligning", sweep_count, "sweep") as update_progress:

        def align_direction(task_index: int) -> Ragged:
            stem_lengths, direction = tasks[task_index]
            conditioning = _truncate_words(sides[direction], stem_lengths)
            generated = _truncate_words(sides[1 - direction], stem_lengths)
            rng = np.random.default_rng([seed, task_index])
            return sample_links(conditioning, generated, chain_count, rng, update_progress)

        directional_links = list(map_ordered(align_direction, range(len(tasks)), jobs))
    return list(map(symmetrize_links, directional_links[::2], directional_links[1::2]))
