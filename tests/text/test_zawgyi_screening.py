"""The kernels of Zawgyi detection, against direct computations."""

import random

import mtprep
from mtprep.files import get_resource_directory
from mtprep.files.bundle import load_bundle
from mtprep.text.characters import encode_code_points
from mtprep.text.normalization.spelling import SpaceMode, canonicalize_text, normalize_characters
from mtprep.text.zawgyi import model
from mtprep.text.zawgyi.documents import ZawgyiConverter
from mtprep.text.zawgyi.screening import IS_CANDIDATE, has_changed_candidate, screen_lines
from mtprep.text.zawgyi.synthesis import encode_zawgyi

FRAGMENTS = ["မြန်မာ", "ျမန္မာ", "ရွာ", "ေရ", "ဘ၀", "ကုိိ", "e\u0301", "\u200b", " ", "\n", "\n"]


def test_cost_equals_back_off_over_the_stored_ngrams():
    path = get_resource_directory("models") / model.MODEL_NAME
    arrays = load_bundle(path, model.MODEL_TYPE, model.MODEL_VERSION).arrays
    ngrams = "".join(chr(0x1000 + code) for code in arrays["ngrams"].tolist()).split(
        model.SEPARATOR
    )
    costs = dict(zip(ngrams, arrays["costs"].tolist(), strict=True))
    backoffs = dict(zip(ngrams, arrays["backoffs"].tolist(), strict=True))

    def compute_expected_cost(ngram):
        if not ngram:
            return 12 * model.UNITS_PER_NAT
        if ngram in costs:
            return costs[ngram]
        return backoffs.get(ngram[:-1], 0) + compute_expected_cost(ngram[1:])

    rng = random.Random(0)
    fragments = [*rng.sample(ngrams, 200), ngrams[0], ngrams[-1], *"a\u0fff\u1100\uaa60" * 5]
    for _ in range(1000):
        context, text = rng.choice(fragments), "".join(rng.choices(fragments, k=rng.randrange(4)))
        expected = sum(
            compute_expected_cost((context + text[: index + 1])[-model.ORDER :])
            for index in range(len(text))
        )
        assert model.compute_cost(text, context) == expected / model.UNITS_PER_NAT


def test_changed_candidate_equals_line_by_line_comparison():
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(FRAGMENTS, k=rng.randrange(10)))
        spaces, source = rng.choice(list(SpaceMode)), encode_code_points(text)
        lines = zip(text.split("\n"), canonicalize_text(text, spaces).split("\n"), strict=True)
        expected = any(
            line != original and screen_lines(encode_code_points(line))[0, IS_CANDIDATE]
            for original, line in lines
        )
        characters, origins, length = normalize_characters(source, int(spaces))
        assert has_changed_candidate(source, characters[:length], origins) == expected


def test_converter_output_mode_follows_the_latest_block():
    converter = ZawgyiConverter("text")
    for line in ("ဘ၀\n", encode_zawgyi("မြန်မာစာ\n"), "မြန်မာ\n"):
        converted = converter.convert_text(line)
        assert converter.output_mode == ("unchanged" if converted == line else "converted")
        assert mtprep.normalize(converted, zawgyi=converter.output_mode) == mtprep.normalize(line)
