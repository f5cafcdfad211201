"""What `speed.py` times. File names are those of `speed_inputs.py`, and mtprep comes first."""

from typing import NamedTuple

SIZES = ("one", "usual", "tenfold")


class Contender(NamedTuple):
    """`command` is for the shell, and `call` selects a function of `calls.py`.

    With no command, the call is also timed as a script. A peer `needs` programs or modules.
    """

    name: str
    command: str = ""
    call: str = ""
    needs: str = ""
    cores: int = 1


class Feature(NamedTuple):
    contenders: tuple[Contender, ...]
    has_input: bool = True


def _create_feature(arguments: str, call: str, *others: Contender) -> Feature:
    return Feature((Contender("mtprep", f"mtprep {arguments}", call), *others))


def _create_library_peer(name: str, call: str, needs: str) -> Contender:
    return Contender(name, call=call, needs=needs)


def _create_metric_feature(name: str, peer: Contender, suffix: str = "") -> Feature:
    files = f"hypothesis{suffix} --ref reference{suffix}"
    return _create_feature(f"score {files} --unit none -m {name}", name, peer)


def _create_sacrebleu_feature(name: str, options: str, suffix: str = "") -> Feature:
    files = f"reference{suffix} -i hypothesis{suffix}"
    command = f"$PYTHON -m sacrebleu {files} --confidence -m {name} {options}"
    return _create_metric_feature(
        name, Contender("sacrebleu", command, f"sacrebleu_{name}", "sacrebleu"), suffix
    )


_ICU = (
    _create_library_peer("ICU", "icu_words", "icu"),
    _create_library_peer("ICU, boundaries only", "icu_boundaries", "icu"),
)
_LM = "lm train lm.train --order 5 -o out/model"
_LMPLZ = "lmplz -o 5 -S 250M -T out --discount_fallback --text lm.train --arpa out/model.arpa"
_PEER_PIPELINE = """
$PYTHON $BENCHMARKS/contenders/calls.py sacremoses_english > out/tokens.en
$PYTHON $BENCHMARKS/contenders/calls.py ricelang_myanmar > out/tokens.my
clean-corpus-n.perl out/tokens en my out/clean 1 200
"""
_FAST_ALIGN = """
fast_align -i tokens.joined -d -o -v > out/forward
fast_align -i tokens.joined -d -o -v -r > out/backward
atools -i out/forward -j out/backward -c grow-diag-final-and
"""
_MOSES_TABLES = """
mkdir out/model; cp links out/aligned.grow-diag-final-and
train-model.perl -first-step 4 -last-step 7 -corpus tokens -f en -e my -root-dir out -cores 1 \
  -alignment-file out/aligned -alignment grow-diag-final-and -max-phrase-length 9 \
  -reordering wbe-msd-bidirectional-fe
"""
_MOSES_TUNING = """
mert-moses.pl $PWD/dev.tokens.en $PWD/dev.tokens.my $(command -v moses2) $PWD/../moses/moses2.ini \
  --mertdir $(dirname $(command -v kbmira)) --working-dir $PWD/out/work --no-filter-phrase-table \
  --batch-mira --maximum-iterations 4 --decoder-flags '-threads 1 -cube-pruning-pop-limit 400'
"""

FEATURES = {
    "help": _create_feature("--help", "")._replace(has_input=False),
    "normalize": _create_feature(
        "normalize text",
        "normalize",
        _create_library_peer("myanmartools + ICU", "myanmartools_icu", "myanmartools icu"),
    ),
    "sentences": _create_feature(
        "sentences text", "sentences", _create_library_peer("ICU", "icu_sentences", "icu")
    ),
    "syllables": _create_feature(
        "syllables text",
        "syllables",
        _create_library_peer("ricelang", "ricelang_syllables", "ricelang"),
    ),
    "segment": _create_feature("segment text", "segment", *_ICU),
    "tag": _create_feature(
        "tag text", "tag", Contender("mtprep, two cores", "mtprep tag text", cores=2), *_ICU
    ),
    "tag-loop": _create_feature(
        "tag sentences",
        "tag_loop",
        _create_library_peer("ricelang", "ricelang_loop", "ricelang"),
        _create_library_peer("burmesenlp", "burmesenlp_loop", "burmesenlp"),
    ),
    "stem": _create_feature("stem text", "stem"),
    "train": _create_feature(
        "train tagged -o out/model",
        "train",
        _create_library_peer("CRFsuite", "crfsuite", "pycrfsuite"),
    ),
    "prepare": _create_feature(
        "prepare raw.en raw.my -o out/corpus",
        "prepare",
        Contender(
            "sacremoses + ricelang + Moses", _PEER_PIPELINE, needs="ricelang clean-corpus-n.perl"
        ),
    ),
    "check": _create_feature("check raw.en raw.my", "check"),
    "lm-train": _create_feature(
        f"{_LM}.lm",
        "lm_train",
        Contender("mtprep, within 250 MB", f"mtprep {_LM}.lm --memory 250M"),
        Contender("mtprep, to ARPA", f"mtprep {_LM}.arpa"),
        Contender(
            "lmplz + build_binary",
            f"{_LMPLZ}; build_binary out/model.arpa out/model.bin",
            needs="lmplz build_binary",
        ),
        Contender("lmplz, to ARPA", _LMPLZ, needs="lmplz"),
    ),
    "lm-score": _create_feature(
        "lm score model.lm lm.test",
        "lm_score",
        Contender("query", "query -v summary model.bin < lm.test", needs="query build_binary"),
        _create_library_peer("kenlm package", "kenlm_score", "kenlm build_binary"),
    ),
    "align": _create_feature(
        "smt align tokens.en tokens.my",
        "align",
        Contender("fast_align", _FAST_ALIGN, needs="fast_align atools"),
    ),
    "extract": _create_feature(
        "smt extract tokens.en tokens.my links -o out/tables --no-smoothing "
        "--reordering wbe-msd-bidirectional-fe",
        "extract",
        Contender("Moses", _MOSES_TABLES, needs="train-model.perl"),
    ),
    "translate": _create_feature(
        "translate source --model ../system --tokenized",
        "translate",
        Contender(
            "Moses2", "moses2 -threads 1 -v 0 -f ../moses/moses2.ini < source", needs="moses2"
        ),
    ),
    "tune": _create_feature(
        "smt tune --model ../system --source dev.en --ref dev.my --rounds 3 -o out/tuned",
        "tune",
        Contender("Moses2 + kbmira", _MOSES_TUNING, needs="mert-moses.pl moses2 kbmira"),
    ),
    "subword-train": _create_feature(
        "subword train subword.train -o out/model",
        "subword_train",
        _create_library_peer("sentencepiece", "sentencepiece_train", "sentencepiece"),
    ),
    "subword-encode": _create_feature(
        "subword encode text --model ../subwords.model",
        "subword_encode",
        _create_library_peer("sentencepiece", "sentencepiece_encode", "sentencepiece"),
    ),
    "bleu": _create_sacrebleu_feature("bleu", "-tok none --force"),
    "chrf": _create_sacrebleu_feature("chrf", "--chrf-word-order 2"),
    "ter": _create_sacrebleu_feature("ter", "", ".ter"),
    "ribes": _create_metric_feature(
        "ribes",
        Contender(
            "RIBES.py",
            "$PYTHON $(command -v RIBES.py) -z -r reference hypothesis",
            "official_ribes",
            "RIBES.py",
        ),
    ),
}
