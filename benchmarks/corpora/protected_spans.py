"""Numbers, names, placeholders and glossary terms in translations, with BLEU and CPU time.

    python -m benchmarks.corpora.protected_spans DIRECTORY [--baseline CHECKOUT]

It trains a phrase-based system for each direction in DIRECTORY, unless one is there, on xnli,
medical and all but 1,000 strings of android. CHECKOUT is another version of mtprep, which
translates with the same systems.
"""

import argparse
import os
import random
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import mtprep
from benchmarks.harness import MTPREP, get_data_directory, run_command

HELD_OUT_COUNT, TERM_COUNT = 1000, 500
RECIPE = """[data]
train = {{ source = "train.{0}", target = "train.{1}" }}
dev = {{ source = "dev.{0}", target = "dev.{1}" }}
[smt.s]
tuning.rounds = 4
"""
MODELS = {
    "en": '[lm.word]\nfactor = "word"\n[lm.pos]\nfactor = "pos"\norder = 7\n',
    "my": '[prepare]\ncase = "truecase"\n[lm.word]\nfactor = "word"\nlanguage = "en"\n',
}
# These patterns are independent of the translator's.
PLACEHOLDER = re.compile(r"%(?:\d\$)?t?[A-Za-z]|\^\d")
CODE = re.compile(r"[A-Za-z][A-Za-z+-]*\d[\w.-]*|\d[\d.]*[A-Za-z]\w*", re.ASCII)
INNER_CAPITALIZED_WORD = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")
MYANMAR_LETTER = re.compile("[က-ဿ၌-ႏ]")
TO_LATIN = str.maketrans("၀၁၂၃၄၅၆၇၈၉", "0123456789")


def read_pairs(name: str) -> list[tuple[str, str]]:
    sides = (get_data_directory() / f"{name}.{language}" for language in ("en", "my"))
    return list(zip(*(path.read_text("utf-8").split("\n")[:-1] for path in sides), strict=True))


def write_corpora(directory: Path) -> list[tuple[str, str]]:
    """Write the training and dev sets, and return the held-out interface strings."""
    android = read_pairs("android/train")
    indices = sorted(random.Random(0).sample(range(len(android)), HELD_OUT_COUNT))
    held_out = [android[index] for index in indices]
    excluded = dict(held_out)
    train = [pair for pair in android if pair[0] not in excluded]
    train += read_pairs("xnli/train") + read_pairs("medical/train")
    dev = read_pairs("xnli/dev")[:200] + read_pairs("flores/dev")[:100]
    for name, pairs in (("train", train), ("dev", dev)):
        for language, lines in zip(("en", "my"), zip(*pairs, strict=True), strict=True):
            (directory / f"{name}.{language}").write_text("\n".join(lines) + "\n", "utf-8")
    return held_out


def translate_lines(
    model: Path, lines: list[str], checkout: Path, *options: object
) -> tuple[list[str], float]:
    """Return the translations by the mtprep in `checkout`, and the command's CPU seconds."""
    start = sum(os.times()[2:4])
    output = run_command(
        *(*MTPREP, "translate", "-m", model, "-j", 1, *options),
        input="\n".join(lines) + "\n",
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
    )
    return output.split("\n")[:-1], sum(os.times()[2:4]) - start


def count_numbers(line: str) -> Counter[str]:
    return Counter(re.findall(r"[0-9]+(?:[.,:/][0-9]+)*", line.translate(TO_LATIN)))


def describe_numbers(sources: list[str], outputs: list[str]) -> str:
    # Normalising corrects a digit that was typed for a letter.
    expected = [count_numbers(mtprep.normalize(line, zawgyi=False)) for line in sources]
    actual = list(map(count_numbers, outputs))
    kept_count = sum((a & b).total() for a, b in zip(expected, actual, strict=True))
    uncoded = [CODE.sub("", line) for line in outputs]
    mixed_count = sum(bool(re.search("[0-9]", s) and re.search("[၀-၉]", s)) for s in uncoded)
    total = sum(counts.total() for counts in expected)
    return f"numbers {kept_count}/{total}, lines with mixed digits {mixed_count}"


def describe_placeholders(sources: list[str], outputs: list[str]) -> str:
    results = [
        expected == sorted(PLACEHOLDER.findall(output))
        for source, output in zip(sources, outputs, strict=True)
        if (expected := sorted(PLACEHOLDER.findall(source)))
    ]
    return f"strings with their placeholders intact {sum(results)}/{len(results)}"


def read_words(paths: Iterable[Path]) -> set[str]:
    return {word for path in paths for word in re.findall("[A-Za-z]+", path.read_text("utf-8"))}


def describe_names(sources: list[str], outputs: list[str], directory: Path) -> str:
    """Count the unseen names of the English `sources` that are copied to `outputs`.

    A name is a capitalised word inside a sentence that no English corpus has in lower case. It is
    unseen if the training set in `directory` lacks it.
    """
    excluded = {word.lower() for word in read_words([directory / "train.en"])}
    excluded |= read_words(get_data_directory().glob("*/*.en"))
    results = [
        name in output
        for source, output in zip(sources, outputs, strict=True)
        for name in INNER_CAPITALIZED_WORD.findall(source)
        if name.lower() not in excluded
    ]
    return f"unseen names in Latin letters {sum(results)}/{len(results)}"


def describe_myanmar_letters(outputs: list[str]) -> str:
    return f"lines with Myanmar letters {sum(map(bool, map(MYANMAR_LETTER.search, outputs)))}"


def measure_glossary(model: Path, source_language: str, lines: list[str], checkout: Path) -> str:
    """Require an invented translation of TERM_COUNT words of `lines`, and count its occurrences."""
    rng = random.Random(0)
    if source_language == "en":
        words_by_line = [re.findall(r"\w+", line.lower()) for line in lines]
    else:
        words_by_line = [[word.word for word in mtprep.tag(line)] for line in lines]
    is_term = re.compile("[a-z]{6,}|[က-ဿ]{7,}").fullmatch
    terms = rng.sample(
        sorted({w for words in words_by_line for w in words if is_term(w)}), TERM_COUNT
    )
    letters = "ဃဈဋဌဍဎ" if source_language == "en" else "bdfgkv"
    targets = {term: "".join(rng.choices(letters, k=10)) for term in terms}
    path = model.parent / "glossary.tsv"
    path.write_text("".join(f"{term}\t{target}\n" for term, target in targets.items()), "utf-8")
    outputs, seconds = translate_lines(model, lines, checkout, "--glossary", path)
    obeyed_count = total = 0
    for words, output in zip(words_by_line, outputs, strict=True):
        for term, count in Counter(filter(targets.__contains__, words)).items():
            obeyed_count += min(count, output.lower().count(targets[term]))
            total += count
    return f"terms obeyed {obeyed_count}/{total}, {seconds:.1f} s CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=lambda path: Path(path).resolve())
    parser.add_argument("--baseline", type=lambda path: Path(path).resolve())
    arguments = parser.parse_args()
    directory, current = arguments.directory, Path(__file__).resolve().parents[2]
    directory.mkdir(exist_ok=True)
    test_sets = {name: read_pairs(name) for name in ("flores/devtest", "xnli/test")}
    test_sets["android"] = write_corpora(directory)
    for side, languages in enumerate((("en", "my"), ("my", "en"))):
        model, recipe = directory / languages[0] / "smt-s", directory / f"{languages[0]}.toml"
        if not model.exists():
            recipe.write_text(RECIPE.format(*languages) + MODELS[languages[0]])
            mtprep.run(recipe, model.parent)
        for checkout in filter(None, (current, arguments.baseline)):
            print(f"{'-'.join(languages)}, {checkout}", flush=True)
            translate_lines(model, [test_sets["xnli/test"][0][side]], checkout)  # Compiles kernels.
            for name, pairs in test_sets.items():
                sources, references = ([pair[i] for pair in pairs] for i in (side, 1 - side))
                outputs, seconds = translate_lines(model, sources, checkout)
                describe = describe_placeholders if name == "android" else describe_numbers
                bleu = mtprep.score(outputs, references, metrics=["bleu"]).bleu
                scripts = (
                    describe_myanmar_letters(outputs)
                    if side
                    else describe_names(sources, outputs, directory)
                )
                details = f"{describe(sources, outputs)}, {scripts}"
                print(f"  {name}: BLEU {bleu:.2f}, {seconds:.1f} s CPU, {details}", flush=True)
                if (name, checkout) == ("xnli/test", current):
                    print(f"  {name}: {measure_glossary(model, languages[0], sources, checkout)}")


if __name__ == "__main__":
    main()
