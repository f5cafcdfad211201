"""The Python side of `speed.py`. Each function loads what it needs, and returns the work to time.

    python calls.py NAME [time]

NAME selects the function `set_up_NAME`. Imports are inside the functions, so that a
contender pays only for its own.
"""

import os
import shutil
import sys
import time
from pathlib import Path

MIN_TIMED_SECONDS = 0.05


def load_lines(name):
    return Path(name).read_text("utf-8").split("\n")[:-1]


def _create_line_filter(convert, name="text"):
    """The usual script: a line in, a line out."""

    def run_workload():
        with Path(name).open(encoding="utf-8") as lines:
            sys.stdout.writelines(f"{convert(line[:-1])}\n" for line in lines)

    return run_workload


def _create_loop(function, name):
    lines = load_lines(name)
    return lambda: sum(1 for _ in map(function, lines))


def _import_mtprep():
    import mtprep

    return mtprep


def set_up_normalize():
    return _create_line_filter(_import_mtprep().normalize)


def set_up_myanmartools_icu():
    import icu
    from myanmartools import ZawgyiDetector

    detect = ZawgyiDetector().get_zawgyi_probability
    convert = icu.Transliterator.createInstance("Zawgyi-my").transliterate
    return _create_line_filter(lambda line: convert(line) if detect(line) > 0.95 else line)


def set_up_sentences():
    split = _import_mtprep().sentences
    return _create_line_filter(lambda line: "\n".join(split(line)))


def _create_icu_breaker(break_type):
    import icu

    breaker = getattr(icu.BreakIterator, f"create{break_type}Instance")(icu.Locale("my"))

    def find_boundaries(line):
        breaker.setText(line)
        return [0, *breaker]

    return find_boundaries


def _create_icu_splitter(break_type, separator):
    from itertools import pairwise

    find_boundaries = _create_icu_breaker(break_type)
    return _create_line_filter(
        lambda line: separator.join(
            [line[a:b] for a, b in pairwise(find_boundaries(line)) if line[a:b] != " "]
        )
    )


def set_up_icu_sentences():
    return _create_icu_splitter("Sentence", "\n")


def set_up_icu_words():
    return _create_icu_splitter("Word", " ")


def set_up_icu_boundaries():
    find_boundaries = _create_icu_breaker("Word")
    return _create_line_filter(lambda line: len(find_boundaries(line)))


def set_up_syllables():
    split = _import_mtprep().syllables
    return _create_line_filter(lambda line: " ".join(split(line)))


def set_up_ricelang_syllables():
    from ricelang import tokenize

    return _create_line_filter(lambda line: " ".join(tokenize(line)))


def set_up_segment():
    return lambda: _import_mtprep().tag_file("text", format="words")


def set_up_tag():
    return lambda: _import_mtprep().tag_file("text")


def set_up_stem():
    return lambda: _import_mtprep().stem_file("text")


def set_up_tag_loop():
    return _create_loop(_import_mtprep().tag, "sentences")


def set_up_ricelang_loop():
    from ricelang import tokenize

    return _create_loop(lambda line: tokenize(line, form="word"), "sentences")


def set_up_burmesenlp_loop():
    from burmesenlp import BurmeseNLP

    analyzer = BurmeseNLP()  # Its plain functions load the lexicon again for each call.
    return _create_loop(lambda line: analyzer.pos_tag(analyzer.word_segment(line)), "sentences")


def set_up_train():
    return lambda: _import_mtprep().train_tagger(["tagged"]).save("out/model")


def set_up_crfsuite():
    """Ding et al.'s template 3, and ten passes of CRFsuite's quickest trainer."""
    import pycrfsuite

    spans = [(i, 1) for i in range(-2, 3)] + [(i, n) for n in (2, 3) for i in range(1 - n, 1)]

    def run_workload():
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
        for line in load_lines("tagged"):
            units, labels = zip(*(token.rsplit("/", 1) for token in line.split()), strict=True)
            padded = ("^", "^", *units, "$", "$")
            features = [
                [f"{i} {' '.join(padded[here + i : here + i + n])}" for i, n in spans]
                for here in range(2, len(units) + 2)
            ]
            trainer.append(features, labels)
        trainer.train("out/model")

    return run_workload


def set_up_prepare():
    return lambda: _import_mtprep().prepare(("raw.en", "raw.my"), "out/corpus")


def set_up_sacremoses_english():
    from sacremoses import MosesPunctNormalizer, MosesTokenizer

    normalize_punctuation, split = (
        MosesPunctNormalizer("en").normalize,
        MosesTokenizer("en").tokenize,
    )
    return _create_line_filter(
        lambda line: split(normalize_punctuation(line), return_str=True).lower(), "raw.en"
    )


def set_up_ricelang_myanmar():
    from ricelang import tokenize

    return _create_line_filter(lambda line: " ".join(tokenize(line, form="word")), "raw.my")


def set_up_check():
    return lambda: _import_mtprep().check(("raw.en", "raw.my"))


def set_up_lm_train():
    return lambda: _import_mtprep().train_lm("lm.train", 5).save("out/model.lm")


def set_up_lm_score():
    model, lines = _import_mtprep().load_lm("model.lm"), load_lines("lm.test")
    return lambda: model.score_many(lines)


def set_up_kenlm_score():
    import kenlm

    model, lines = kenlm.Model("model.bin"), load_lines("lm.test")
    return lambda: list(map(model.score, lines))


def set_up_align():
    return lambda: _import_mtprep().align("tokens.en", "tokens.my")


def set_up_extract():
    settings = _import_mtprep().TableSettings(
        smoothing=False, reordering="wbe-msd-bidirectional-fe"
    )
    return lambda: _import_mtprep().extract_phrases(
        "tokens.en", "tokens.my", "links", "out/tables", settings
    )


def set_up_translate():
    translator, lines = _import_mtprep().load_translator("../system"), load_lines("source")
    return lambda: translator.translate_many(lines, "tokens")


def set_up_tune():
    translator, settings = (
        _import_mtprep().load_translator("../system"),
        _import_mtprep().TuningSettings(rounds=3),
    )
    arguments = translator, "dev.en", "dev.my", "out/tuned"
    return lambda: _import_mtprep().tune_translator(*arguments, settings=settings)


def set_up_subword_train():
    return lambda: _import_mtprep().train_subwords("subword.train").save("out/model")


def set_up_sentencepiece_train():
    from sentencepiece import SentencePieceTrainer

    settings = {"vocab_size": 4000, "hard_vocab_limit": False, "num_threads": 1, "minloglevel": 2}
    return lambda: SentencePieceTrainer.train(
        input="subword.train", model_prefix="out/plain", **settings
    )


def set_up_subword_encode():
    model = _import_mtprep().load_subwords("../subwords.model")
    return lambda: _import_mtprep().encode_subwords(model, "text", "-")


def set_up_sentencepiece_encode():
    from sentencepiece import SentencePieceProcessor

    model = SentencePieceProcessor("../plain.model")
    return _create_line_filter(lambda line: " ".join(model.encode(line, out_type=str)))


def _set_up_metric(module, name, suffix=""):
    """The score alone, from lines of tokens, as each peer gives it."""
    from importlib import import_module

    metric = getattr(import_module(f"mtprep.metrics.{module}"), name)()
    texts = [load_lines(f"hypothesis{suffix}")], [load_lines(f"reference{suffix}")]
    return lambda: metric.score(metric.statistics(*texts).sum(axis=1))


def set_up_bleu():
    return _set_up_metric("bleu", "Bleu")


def set_up_chrf():
    return _set_up_metric("chrf", "Chrf")


def set_up_ter():
    return _set_up_metric("ter", "Ter", ".ter")


def set_up_ribes():
    return _set_up_metric("ribes", "Ribes")


def _set_up_sacrebleu(name, suffix="", **settings):
    import sacrebleu

    texts = load_lines(f"hypothesis{suffix}"), [load_lines(f"reference{suffix}")]
    return lambda: getattr(sacrebleu, name)(**settings).corpus_score(*texts)


def set_up_sacrebleu_bleu():
    return _set_up_sacrebleu("BLEU", tokenize="none", force=True)


def set_up_sacrebleu_chrf():
    return _set_up_sacrebleu("CHRF", word_order=2)


def set_up_sacrebleu_ter():
    return _set_up_sacrebleu("TER", ".ter")


def set_up_official_ribes():
    import runpy

    evaluator = runpy.run_path(shutil.which("RIBES.py"))["RIBESevaluator"]()
    texts = load_lines("hypothesis"), load_lines("reference")

    def run_workload():
        hypotheses, references = ([line.lower().split() for line in text] for text in texts)
        return evaluator.eval(hypotheses, [references], emptyref=True)

    return run_workload


def _time_workload(directory, load):
    """Wall and CPU seconds of the work, repeated only if it is too short to time."""
    os.chdir(directory)
    run_workload, wall, cpu, runs = load(), 0.0, 0.0, 0
    while wall < MIN_TIMED_SECONDS:
        shutil.rmtree("out", ignore_errors=True)
        Path("out").mkdir()
        starts = time.perf_counter(), time.process_time()
        run_workload()
        wall, cpu = wall + time.perf_counter() - starts[0], cpu + time.process_time() - starts[1]
        runs += 1
    return wall / runs, cpu / runs


if __name__ == "__main__":
    function, here = globals()[f"set_up_{sys.argv[1]}"], Path.cwd()
    if sys.argv[2:]:
        _time_workload(here.parent / "one", function)  # Imports and first calls are not timed.
        Path("out/seconds").write_text("{} {}".format(*_time_workload(here, function)))
    else:
        function()()
