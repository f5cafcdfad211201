"""Subtitle files, and simulated timings of two independently made tracks."""

import random
from itertools import pairwise


def format_timestamp(milliseconds, separator=","):
    """Format `milliseconds` as HH:MM:SS,mmm."""
    seconds, fraction = divmod(round(milliseconds), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{separator}{fraction:03}"


def format_subtitles(cues, is_webvtt=False):
    """Format `cues`, which are (start, end, text), as SRT or WebVTT."""
    separator = "." if is_webvtt else ","
    return ("WEBVTT\n\n" if is_webvtt else "") + "".join(
        f"{number}\n{format_timestamp(start, separator)} --> {format_timestamp(end, separator)}\n"
        f"{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )


def simulate_tracks(seed, utterance_count, jitter=0, split=0.0, omit=0.0, map_time=lambda t: t):
    """Return two lists of cues, whose texts are the ids of their utterances.

    Each track splits a fraction `split` of the utterances in two, and omits a fraction `omit`.
    The second track has its times converted by `map_time`, with Gaussian noise of `jitter` ms.
    """
    rng, time, tracks = random.Random(seed), 130_000, ([], [])
    for utterance_id in range(utterance_count):
        start = time + rng.choice([80, 80, rng.uniform(100, 1500), rng.expovariate(1 / 5000)])
        time = start + rng.uniform(1000, 5000)
        for side, track in enumerate(tracks):
            if rng.random() < omit:
                continue
            times = [start, time]
            if time - start > 2400 and rng.random() < split:
                times.insert(1, rng.uniform(start + 1000, time - 1000))
            if side:
                times = [map_time(t) + rng.gauss(0, jitter) for t in times]
            track += [(*span, str(utterance_id)) for span in pairwise(times)]
    return tracks
