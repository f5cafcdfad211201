"""Sub-syllable pieces: onsets and rhymes for rare syllables, and BPE's intermediate merges."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate

# A final consonant with its asat, or kinzi, or else one character.
_CLUSTER = re.compile(r"[^\W\d][\u1037\u103b\u103e]?\u103a\u1039?|.")
_ONSET = re.compile(r".(?:\u103a?\u1039.)*[\u103b-\u103e]*")
_CLUSTER_PRIORITY, _CONSTITUENT_PRIORITY, _SPACED_ONSET_PRIORITY, _SYLLABLE_PRIORITY = 4, 3, 2, 1


def _split_syllable(syllable: str) -> tuple[str, str]:
    """Return the two constituents of `syllable`: its onset (initial consonants) and its rhyme."""
    onset = _ONSET.match(syllable)
    end = onset.end() if onset else 0
    return syllable[:end], syllable[end:]


def rank_constituents(syllable_counts: Mapping[str, int]) -> list[str]:
    """Return onsets and rhymes, ranked by the pieces that they save on `syllable_counts`."""
    savings: Counter[str] = Counter()
    for syllable, count in syllable_counts.items():
        for constituent in _split_syllable(syllable.lstrip(" ")):
            savings[constituent] += count * (len(constituent) - 1)
    return [constituent for constituent, saving in savings.most_common() if saving > 0]


def compute_merge_priorities(
    syllables: Iterable[str], constituents: Iterable[str]
) -> dict[str, int]:
    """Return the priority of each merge that builds `syllables` and `constituents` from characters.

    BPE must apply higher priorities first. A final consonant merges with its asat before any other
    merge, so that it cannot be merged as the onset of a syllable.
    """
    priorities: dict[str, int] = {}

    def add_merges(texts: Iterable[str], priority: int) -> None:
        for text in texts:
            if len(text) > 1:
                priorities[text] = max(priority, priorities.get(text, 0))

    all_constituents = list(constituents)
    for syllable in syllables:
        onset, rhyme = _split_syllable(syllable.lstrip(" "))
        all_constituents += [onset, rhyme]
        add_merges([syllable], _SYLLABLE_PRIORITY)
        if syllable.startswith(" "):
            add_merges([f" {onset}"], _SPACED_ONSET_PRIORITY)
    for constituent in all_constituents:
        clusters = _CLUSTER.findall(constituent)
        add_merges(accumulate(clusters), _CONSTITUENT_PRIORITY)
        add_merges(
            (cluster[start:] for cluster in clusters for start in range(len(cluster))),
            _CLUSTER_PRIORITY,
        )
    return priorities
