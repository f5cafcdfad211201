"""Accuracy and speed of trained taggers: python benchmarks/neural_taggers.py GOLD MODEL...

The speed is that of tagging the corpus's text from Python on one core, with the model loaded.
"""

import sys
import time

import torch

import mtprep
from mtprep.tagging.training.examples import build_gold_text
from mtprep.text.normalization.spelling import SpaceMode

SENTENCES_TIMED = 300


def main() -> None:
    gold, *models = sys.argv[1:]
    torch.set_num_threads(1)
    text = build_gold_text(mtprep.read_annotated([gold])[:SENTENCES_TIMED], SpaceMode.IGNORE).text
    for model in models:
        tagger = mtprep.load_tagger(model)
        scores = mtprep.evaluate(gold, tagger)
        tagger.render(text[:500])
        start = time.process_time()
        tagger.render(text)
        speed = len(text.encode()) / (time.process_time() - start) / 1000
        figures = {name: getattr(scores, name) for name in ("token_f1", "joint_f1", "entity_f1")}
        formatted = ", ".join(f"{name} {value:.4f}" for name, value in figures.items() if value)
        print(f"{model}: {formatted}, {speed:,.1f} kB/s", flush=True)


if __name__ == "__main__":
    main()
