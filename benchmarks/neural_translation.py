"""A neural system beside transformers' own generation, on one core and with the same beam.

python benchmarks/neural_translation.py SYSTEM SOURCE REFERENCE

Both go from raw text to raw text, in batches of like length, with the model already loaded.
"""

import sys
import time
from pathlib import Path

import torch
import transformers

import mtprep
from mtprep.files.reading import read_lines
from mtprep.neural.batching import make_sorted_batches, pad_rows


def generate_translations(translator, model, lines: list[str]) -> list[str]:
    codec, config = translator.engine.codec, translator.engine.manifest
    sources = codec.encode_sources(
        translator.preprocessor.tokenize_lines(lines, config.languages[0])
    )
    outputs = {}
    for batch in make_sorted_batches(list(map(len, sources)), 32, 2000):
        ids = torch.from_numpy(pad_rows([sources[i] for i in batch], model.config.pad_token_id))
        rows = model.generate(
            ids,
            attention_mask=ids != model.config.pad_token_id,
            num_beams=config.beam,
            early_stopping=True,
            max_new_tokens=int(ids.shape[1] * config.length_ratio) + 10,
        )
        outputs |= zip(batch.tolist(), codec.decode_outputs(rows.tolist()), strict=True)
    return [outputs[index].text for index in range(len(lines))]


def main() -> None:
    system, source, reference = sys.argv[1:]
    torch.set_num_threads(1)
    lines, references = list(read_lines(source)), list(read_lines(reference))
    translator = mtprep.load_translator(system)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(Path(system, "transformers"))
    translators = {
        "mtprep": lambda text: translator.translate_many(text, jobs=1),
        "transformers": lambda text: generate_translations(translator, model, text),
    }
    for name, translate in translators.items():
        translate(lines[:1])
        start = time.process_time()
        translations = translate(lines)
        seconds = time.process_time() - start
        print(
            f"{name}: {seconds:.1f} CPU s, BLEU {mtprep.score(translations, references).bleu:.2f}"
        )


if __name__ == "__main__":
    main()
