"""The worker process that loads a KenLM binary. Each request and response is one line of JSON."""

import json
import signal
import sys

# Loading only maps the file, and KenLM scores over a million characters a second.
_BASE_CPU_SECONDS, _CHARACTERS_PER_CPU_SECOND = 3, 100_000


def _limit_cpu_time(character_count: int) -> None:
    """Set a CPU timeout for a request of `character_count` characters, which ends the process.

    A lookup in a corrupt hash table never returns.
    """
    if sys.platform != "win32":
        seconds = _BASE_CPU_SECONDS + character_count / _CHARACTERS_PER_CPU_SECOND
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def _sum_token_scores(scores: list[tuple[float, int, bool]]) -> list[float]:
    """Return a row of `mtprep.lm.scoring.ScoreRows` for kenlm's per-token `scores`."""
    known_log_probs = [log_prob for log_prob, _, is_oov in scores if not is_oov]
    oov_count = len(scores) - len(known_log_probs)
    return [sum(score[0] for score in scores), oov_count, len(scores), sum(known_log_probs)]


def serve_requests(path: str) -> None:
    """Load the model `path`, and write its order or the load error to standard output.

    Then score each list of sentences that is read from standard input.
    """
    import kenlm

    _limit_cpu_time(0)
    try:
        model = kenlm.Model(path)
    except OSError as error:
        sys.stdout.write(json.dumps(str(error.__cause__ or error)) + "\n")
        return
    sys.stdout.write(json.dumps(model.order) + "\n")
    for request in sys.stdin:
        _limit_cpu_time(len(request))
        rows = [
            _sum_token_scores(list(model.full_scores(sentence))) for sentence in json.loads(request)
        ]
        sys.stdout.write(json.dumps(rows) + "\n")


if __name__ == "__main__":
    serve_requests(sys.argv[1])
