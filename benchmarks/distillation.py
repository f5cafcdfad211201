"""Train the default CRF again, with raw text that a slower, better tagger has labelled.

python benchmarks/distillation.py TEACHER DIRECTORY

The teacher must have the myPOS tags, and must not have been trained on the held-out sets.
"""

import sys
from pathlib import Path

from harness import get_data_directory

import mtprep

sys.path.append(str(Path(__file__).parent.parent / "models"))
import build

# The text, and what its spaces mean.
RAW = {
    build.UNTAGGED: "segmented",
    "xnli/train.my": "boundary",
    "mono/news-ahk.txt": "ignore",
    "mono/mynews.txt": "ignore",
}


def main() -> None:
    teacher, directory, data = (
        mtprep.load_tagger(sys.argv[1]),
        Path(sys.argv[2]),
        get_data_directory(),
    )
    labelled = [directory / f"{index}.tagged" for index in range(len(RAW))]
    for path, (name, spacing) in zip(labelled, RAW.items(), strict=True):
        if not path.exists():
            mtprep.tag_file(data / name, path, tagger=teacher, spacing=spacing, jobs=1)
    student = mtprep.train_tagger(
        [*(data / name for name in build.TRAINING), *labelled],
        exclude=[data / name for name in build.HELD_OUT],
        word_list=data / build.WORD_LIST,
        prune=build.PRUNE,
    )
    student.save(directory / "student.tagger")
    size = (directory / "student.tagger").stat().st_size
    print(f"{student.model.card['words']:,} words, {size:,} bytes")
    for name, tagger in {"default": mtprep.load_tagger(), "student": student}.items():
        for corpus in ("mypos/dev.txt", "cicling/dev.ibes-pos"):
            raw, on_words = (
                mtprep.evaluate(data / corpus, tagger, input_form)
                for input_form in ("raw", "words")
            )
            print(
                f"{name} on {corpus}: {raw.token_f1:.4f} {raw.joint_f1:.4f} {on_words.joint_f1:.4f}"
            )


if __name__ == "__main__":
    main()
