"""The travel example, and tiny Hugging Face models that can learn it in seconds."""

from functools import cache

from support.paths import ROOT

import mtprep

TRAVEL = ROOT / "examples/travel"


@cache
def read_travel_lines(name):
    """Return the lines of the file `name` of the travel example."""
    return (TRAVEL / name).read_text("utf-8").splitlines()


def write_lines(path, lines):
    """Write `lines` to `path` as UTF-8, and return `path`."""
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def write_tagged_travel_corpus(directory):
    """Write train and dev files to `directory`, and return their paths.

    The example is model-written, and model-labelled by the default tagger.
    """
    return [
        write_lines(directory / f"{split_name}.txt", map(mtprep.tag, lines))
        for split_name, lines in (
            ("train", read_travel_lines("train.my")[::2]),
            ("dev", read_travel_lines("dev.my")),
        )
    ]


def save_tiny_bert(directory):
    """Save a randomly initialised BERT in `directory`, and return `directory`.

    Unlike mtprep's encoder, it uses WordPiece over letters, which drops unknown marks.
    """
    import transformers

    letters = sorted(set("".join(read_travel_lines("train.my"))) - {" "})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", *letters]
    pieces += [f"##{letter}" for letter in letters]
    vocabulary = {piece: piece_id for piece_id, piece in enumerate(dict.fromkeys(pieces))}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(directory)
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
    )
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained(directory)
    return directory


def save_tiny_nllb(directory, texts):
    """Save a randomly initialised NLLB model in `directory`, and return `directory`.

    Its tokenizer is trained on `texts`, and has NLLB's language codes.
    """
    import json

    import tokenizers
    import transformers

    bpe_tokenizer = tokenizers.SentencePieceBPETokenizer()
    special_tokens = ["<s>", "<pad>", "</s>", "<unk>"]
    bpe_tokenizer.train_from_iterator(texts, 300, 1, special_tokens, show_progress=False)
    bpe_model = json.loads(bpe_tokenizer.to_str())["model"]
    tokenizer = transformers.NllbTokenizer(
        vocab=bpe_model["vocab"], merges=list(map(tuple, bpe_model["merges"]))
    )
    tokenizer.save_pretrained(directory)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 128}
    config = transformers.M2M100Config(
        vocab_size=len(tokenizer),
        d_model=64,
        max_position_embeddings=128,
        init_std=0.1,
        **{f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()},
    )
    transformers.set_seed(0)
    transformers.M2M100ForConditionalGeneration(config).save_pretrained(directory)
    return directory
