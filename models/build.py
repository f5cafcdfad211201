"""Train the default model and write its card: MTPREP_DATA=... python models/build.py"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import name_scores
import names

import mtprep
from mtprep.corpus.annotated.loading import Annotated, read_annotated
from mtprep.corpus.annotated.notations.inline import parse_factored, write_factored
from mtprep.files import join_lines
from mtprep.tagging.tagger import Tagger
from mtprep.tagging.training.examples import merge_corpora
from mtprep.text.normalization.spelling import canonicalize_text

MODELS_DIRECTORY = Path(__file__).parent
TRAINING = ["mypos/train.txt", "cicling/train.ibes-pos"]
UNTAGGED = "mypos/untagged.txt"
WORD_LIST = "mono/word-counts.txt"
CONTEXT_TEXTS = {"mono/wiki.txt": "boundary", "mono/mynews.txt": "ignore"}  # With their spacing.
SCORED = ["mypos/dev.txt", "cicling/test.ibes-pos"]
HELD_OUT = [*SCORED, "cicling/dev.ibes-pos"]
PRUNE = 0.338  # Keeps the shipped models under 35 MB in total.

CARD = """\
# The default tagger

`default.tagger` segments Myanmar text and gives each word one of the 15 myPOS tags. It is the
CRF described in [docs/tagging.md](../docs/tagging.md). `build.py` trains it and writes this card.

## Licence

**[{licence}](https://creativecommons.org/licenses/by-nc-sa/4.0/): non-commercial use only**, like
its training data. For other uses, train a model on your own data.

## Data

{credit}

It was trained on {sentences:,} sentences and fragments ({words:,} words), from
{data}.
If two files have the same sentence, the labels from the first are used. The last file has only word
boundaries, so its tags are model-labelled. Training excludes all sentences of
{held_out}.

`names.py` generates the {fragment_count:,} fragments. Each puts a name from
{name_lists} in the context of another name
or of a pronoun. The contexts are from the labelled files above, `myner/train.conll`, and
model-labelled {context_texts}. A tenth of the names is held out.

The word list `{word_list}` provides lexicon features. Its source text is unknown.
If that text includes the evaluation sentences, the scores below are slightly too high:
the list adds about 0.002 to token F.

## Scores

Measured by `mtprep evaluate` on raw text; the last column uses `--given words`.

| corpus | token F | joint F | recall of unseen words | tag accuracy on gold words |
|---|---|---|---|---|
{rows}

`name_scores.py` scores the held-out names that occur nowhere in the other names or in the labelled
corpora. Foreign names replace other names in FLORES devtest. Burmese names follow an honorific or a
title, and replace pronouns in unspaced `mypos/dev.txt`. As in myPOS, an honorific such as ဦး or မ
is part of the name's word. A name that is not cut but is not exactly one noun is usually joined to
an adjacent word.

{name_table}

The text is mostly Wikipedia articles and everyday conversation. Expect lower scores on other
domains. The model is for Burmese, not for Shan, Mon or Karen.
"""
CREDIT = """\
- [myPOS](https://github.com/ye-kyaw-thu/myPOS), part of versions 2 and 3, with
  [myUDTree](https://github.com/ye-kyaw-thu/myUDTree): labelled by Zar Zar Hlaing et al.
- The [CICLING corpus](https://github.com/chenchen-ding/mycicling): labelled by Khin War War Htike
  et al., in the split of Ding et al. (2019).
- The word counts of [myWord](https://github.com/ye-kyaw-thu/myWord), by Ye Kyaw Thu, under the MIT
  licence.
- [myNER](https://github.com/ye-kyaw-thu/myNER), under CC BY-NC-SA 4.0.
- Transliterations from [MTRSS](https://github.com/ye-kyaw-thu/MTRSS), extracted from ALT by Khaing
  Zar Mon et al., under CC BY 4.0.
- Burmese names from [myth](https://github.com/alvations/myth), by Susanto, Ohnmar Htun and Tan,
  under CC BY-SA 4.0.
- Text from [myNews](https://github.com/ye-kyaw-thu/myNews), under the MIT licence, and by Burmese
  Wikipedia's contributors, under CC BY-SA."""


def format_paths(paths: list[str]) -> str:
    return ", ".join(f"`{path}`" for path in paths)


def train_default_tagger(data: Path, fragment_paths: list[Path]) -> Tagger:
    return mtprep.train_tagger(
        [*(data / name for name in TRAINING), *fragment_paths],
        exclude=[data / name for name in HELD_OUT],
        untagged=data / UNTAGGED,
        word_list=data / WORD_LIST,
        prune=PRUNE,
    )


def make_fragments(data: Path, tagger: Tagger) -> list[Annotated]:
    """Return the name fragments, with `tagger` labelling the raw text that supplies contexts."""
    held_out = read_annotated([data / name for name in HELD_OUT])
    corpora = [read_annotated([data / name]) for name in (*TRAINING, names.ENTITY_CORPUS)]
    corpus = [
        Annotated(tuple(map(canonicalize_text, sentence.words)), sentence.tags)
        for sentence in merge_corpora(corpora, held_out)
    ]
    tagged_text = b"".join(
        tagger.render((data / name).read_text(encoding="utf-8"), "factored", spacing)
        for name, spacing in CONTEXT_TEXTS.items()
    )
    model_labelled = [parse_factored(line) for line in tagged_text.decode().split("\n") if line]
    return names.make_name_fragments(data, corpus, model_labelled)


def score_corpus(path: Path, tagger: Tagger) -> dict[str, float]:
    raw, on_words = (mtprep.evaluate(path, tagger, form) for form in ("raw", "words"))
    scores = {
        "token_f1": raw.token_f1,
        "joint_f1": raw.joint_f1,
        "unseen_recall": raw.unseen_token_recall,
        "accuracy": on_words.joint_f1,
    }
    return {key: round(score, 4) for key, score in scores.items()}


def main() -> None:
    data = Path(os.environ["MTPREP_DATA"])
    fragments = make_fragments(data, train_default_tagger(data, []))
    with TemporaryDirectory() as directory:
        fragment_path = Path(directory, "names.txt")
        fragment_path.write_text(join_lines(map(write_factored, fragments)), encoding="utf-8")
        tagger = train_default_tagger(data, [fragment_path])
    scores = {name: score_corpus(data / name, tagger) for name in SCORED}
    name_lists = [names.FOREIGN_NAMES, names.BURMESE_NAMES]
    card = tagger.model.card
    card["data"] = [
        *TRAINING,
        UNTAGGED,
        WORD_LIST,
        *name_lists,
        names.ENTITY_CORPUS,
        *CONTEXT_TEXTS,
    ]
    card.update(licence="CC BY-NC-SA 4.0", credit=CREDIT, scores=scores)
    tagger.save(MODELS_DIRECTORY / "default.tagger")

    rows = [
        f"| `{name}` | {' | '.join(f'{figure:.4f}' for figure in figures.values())} |"
        for name, figures in scores.items()
    ]
    fields = {
        "data": format_paths([*TRAINING, UNTAGGED]),
        "held_out": format_paths(HELD_OUT),
        "fragment_count": len(fragments),
        "name_lists": " or ".join(f"`{path}`" for path in name_lists),
        "context_texts": format_paths(list(CONTEXT_TEXTS)),
        "word_list": WORD_LIST,
        "rows": "\n".join(rows),
        "name_table": name_scores.format_scores(tagger, name_scores.make_samples(data)),
    }
    (MODELS_DIRECTORY / "README.md").write_text(CARD.format(**card | fields), encoding="utf-8")


if __name__ == "__main__":
    main()
