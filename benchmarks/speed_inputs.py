"""The inputs of `speed.py`, from the public corpora: a directory for each size, and shared models.

    python benchmarks/speed_inputs.py DIRECTORY

The default tagger was trained on none of the text, and the translation system on none of its own.
"""

import random
import re
import shutil
import sys
from itertools import cycle, islice
from pathlib import Path

from contenders.features import SIZES
from contenders.moses2 import binarize
from harness import MTPREP, get_data_directory, run_command
from sentencepiece import SentencePieceTrainer

import mtprep
from mtprep.files import join_lines, split_lines
from mtprep.files.reading import read_lines
from mtprep.text.english import tokenizer
from mtprep.text.syllables import insert_syllable_spaces

# In lines, for the usual size. Where a peer would take an hour on ten times more, they are fewer.
TEXT, SENTENCES, TAGGED, PAIRS, SUBWORD_LINES, LM_LINES = 27_000, 1000, 1000, 20_000, 3000, 22_000
ALIGNED, SOURCES, DEV, SCORED, EDITED = 2000, 200, 50, 1000, 100
SYSTEM = """
[data]
corpus = "xnli"
[lm.word]
factor = "word"
[smt.plain]
reordering = "wbe-msd-bidirectional-fe"
tuning.rounds = 0
"""


def read_corpus_lines(*patterns: str) -> list[str]:
    paths = sorted(path for pattern in patterns for path in get_data_directory().glob(pattern))
    return [line for path in paths for line in read_lines(path)]


def read_pairs(*names: str) -> list[tuple[str, str]]:
    """The Myanmar of books is spaced by syllable, as no raw text is."""
    return [
        (source, target.replace(" ", "") if name.startswith("books") else target)
        for name in names
        for source, target in zip(
            read_corpus_lines(f"{name}.en"), read_corpus_lines(f"{name}.my"), strict=True
        )
        if source.strip() and target.strip() and len(source.split()) <= 60
    ]


def shuffle_items(items: list) -> list:
    return random.Random(0).sample(items, len(items))


def build_lm_lines() -> list[str]:
    """Repeated lines add no n-grams, so each corpus is taken in two tokenisations instead."""
    en, my = (
        join_lines(read_corpus_lines("*/*.en")),
        join_lines(read_corpus_lines("*/*.my", "mono/*news*", "mypos/untagged.txt")),
    )
    words = mtprep.load_tagger().render(my, "words").decode()
    text = en + re.sub(r"[^\w\s]", r" \g<0> ", en.lower()) + words + insert_syllable_spaces(my)
    return shuffle_items(sorted({" ".join(line.split()) for line in text.split("\n")} - {""}))


def tokenize_pairs(pairs: list[tuple[str, str]]) -> tuple[list[str], list[str]]:
    sources, targets = map(join_lines, zip(*pairs, strict=True))
    words = re.sub(r"\|\S+", "", mtprep.load_tagger().render(targets).decode())
    return split_lines(tokenizer.tokenize(sources)), split_lines(words)


def write_models(directory: Path) -> None:
    (directory / "system.toml").write_text(SYSTEM)
    mtprep.run(directory / "system.toml", directory / "run")
    system = mtprep.load_translator(directory / "run")
    mtprep.save_translator(system, directory / "system")
    if shutil.which("CreateProbingPT"):
        mtprep.export_moses(system, directory / "moses")
        binarize(directory / "moses")
    text = get_data_directory() / "xnli/train.my"
    mtprep.train_subwords(text).save(directory / "subwords.model")
    SentencePieceTrainer.train(input=text, model_prefix=directory / "plain", vocab_size=4000)


def write_size(directory: Path, scale: int, lm_text: list[str]) -> None:
    """A `scale` of 0 gives one sentence for each file, of median length."""

    def take_items(items: list, count: int) -> list:
        median_item = sorted(items[:101], key=lambda item: len(str(item)))[50]
        return list(islice(cycle(items), scale * count)) or [median_item]

    def write_lines(name: str, lines: list[str]) -> Path:
        (directory / name).write_text(join_lines(lines), "utf-8")
        return directory / name

    directory.mkdir()
    pairs = shuffle_items(read_pairs("xnli/train", "bible/train", "books/train", "flores/dev*"))
    news = [line.replace(" ", "") for line in read_corpus_lines("mono/*news*")]
    text = shuffle_items([target for _, target in pairs] + news)
    write_lines("text", take_items(text, TEXT))
    write_lines("sentences", take_items(text, SENTENCES))
    write_lines("subword.train", take_items(text, SUBWORD_LINES))
    write_lines(
        "tagged",
        take_items(read_corpus_lines("cicling/train.ibes-pos", "cicling/dev.ibes-pos"), TAGGED),
    )
    for name, side in zip(
        ("raw.en", "raw.my"), zip(*take_items(pairs, PAIRS), strict=True), strict=True
    ):
        # Once the pairs run out they come again, numbered so that they are not duplicates.
        write_lines(
            name, [f"{line} {n}" if n >= len(pairs) else line for n, line in enumerate(side)]
        )

    train = write_lines("lm.train", take_items(lm_text, LM_LINES))
    write_lines("lm.test", take_items(lm_text[::-1], LM_LINES // 20))
    run_command(
        *MTPREP, "lm", "train", train, "-o", directory / "model.lm", "-o", directory / "model.arpa"
    )
    if shutil.which("build_binary"):
        run_command("build_binary", directory / "model.arpa", directory / "model.bin")
    (directory / "model.arpa").unlink()

    sources, targets = tokenize_pairs(take_items(pairs, ALIGNED))
    mtprep.align(
        write_lines("tokens.en", sources), write_lines("tokens.my", targets), directory / "links"
    )
    write_lines("tokens.joined", list(map("{} ||| {}".format, sources, targets)))

    unseen = shuffle_items(read_pairs("xnli/dev", "books/train", "flores/dev", "bible/dev"))
    dev = take_items(unseen, DEV)
    for name, sides in (("dev", zip(*dev, strict=True)), ("dev.tokens", tokenize_pairs(dev))):
        for language, lines in zip(("en", "my"), sides, strict=True):
            write_lines(f"{name}.{language}", lines)
    write_lines("source", tokenize_pairs(take_items(unseen, SOURCES))[0])
    sources, targets = tokenize_pairs(take_items(unseen, SCORED))
    system = mtprep.load_translator(directory.parent / "system", pop_limit=100)
    sides = {"hypothesis": system.translate_many(sources, "tokens"), "reference": targets}
    for name, lines in sides.items():
        syllables = split_lines(insert_syllable_spaces(join_lines(lines)))
        write_lines(name, syllables)
        write_lines(f"{name}.ter", syllables[: max(1, scale * EDITED)])


def main(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    write_models(directory)
    lm_text = build_lm_lines()
    for size, scale in zip(SIZES, (0, 1, 10), strict=True):
        write_size(directory / size, scale, lm_text)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
