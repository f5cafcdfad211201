"""The heuristic filters, on model-written sentences and on seeded random edits."""

import random
import string
from itertools import batched

import numpy as np
import pytest

from mtprep.corpus.parallel.pairs import Pairs
from mtprep.filtering.chain import ACCEPTED, FilterChain
from mtprep.filtering.heuristics import filters
from mtprep.filtering.heuristics.edits import TOKEN_EDIT, TYPO, classify_edit
from mtprep.filtering.heuristics.measures import measure_heuristics
from mtprep.filtering.measures import measure_pairs
from mtprep.text.syllables import syllables
from mtprep.text.zawgyi.conversion import convert_to_unicode

ENGLISH = "The teacher said that the students must return their books to the library tomorrow."
MYANMAR = "ကျောင်းသားများသည် မနက်ဖြန်တွင် စာအုပ်များကို စာကြည့်တိုက်သို့ ပြန်အပ်ရမည်ဟု ဆရာက ပြောခဲ့သည်။"
OTHER_ENGLISH, OTHER_MYANMAR = "It rained all day.", "တစ်နေ့လုံး မိုးရွာသည်။"


def measure_batch(pairs):
    english, myanmar = map(list, zip(*pairs, strict=True))
    batch = Pairs(english, myanmar, list(range(1, len(pairs) + 1)))
    return measure_pairs(batch, list(map(str.encode, english)), list(map(str.encode, myanmar)))


def find_reasons(pairs, held_out=(), batch_size=1000):
    near_overlap = filters.NearOverlapFilter()
    if held_out:
        near_overlap.add_held_out_pairs(measure_batch(held_out))
    stateless = [filters.UntranslatedFilter(), filters.GarbledFilter(), filters.LanguageFilter()]
    chain = FilterChain([*stateless, near_overlap, filters.NearDuplicateFilter()])
    batches = map(measure_batch, batched(pairs, batch_size))
    return [reason for batch in batches for reason in chain.apply_filters(batch)]


def shuffle_units(units):
    return "".join(random.Random(0).sample(units, len(units)))


CLEAN_PAIRS = [
    (ENGLISH, MYANMAR),
    (ENGLISH.upper(), MYANMAR),
    ("", ""),
    ("?", "။"),
    ("Wi-Fi", "Wi-Fi"),
    ("Open Google Play Store", "Google Play Store ကို ဖွင့်ပါ"),
    ("Allow %1$s to use <b>%2$s</b>?", "%1$s ကို <b>%2$s</b> သုံးခွင့်ပြုမလား။"),
    ("See https://example.org/a?lang=en for details.", "https://example.org/a?lang=en တွင် ကြည့်ပါ။"),
    ("play rolling in the deep", "rolling in the deep သီချင်းကို ဖွင့်ပေးပါ"),
    ("Really??? I had no idea.", "တကယ်လား?? ကျွန်တော် မသိခဲ့ဘူး။"),
    ("Krzysztof Kieślowski", "ခရစ်ရှတော့ဖ် ကီရှလော့ဖ်စကီး"),
    ("We had crème brûlée and coffee at a café in São Paulo.", "ကျွန်တော်တို့ ဆိုင်တစ်ဆိုင်မှာ မုန့်စားခဲ့တယ်။"),
    ("Hyperthyroidism causes tachycardia and diaphoresis.", "ဒီရောဂါက နှလုံးခုန်မြန်စေပါတယ်။"),
    ("In Shan, hello is မႂ်ႇသုင်ၶႃႈ.", "ရှမ်းဘာသာစကားဖြင့် နှုတ်ဆက်သောအခါ မႂ်ႇသုင်ၶႃႈ ဟု ပြောကြပါသည်။"),
]
NOISY_PAIRS = [
    (ENGLISH, ENGLISH + "။", "untranslated"),
    (ENGLISH, ENGLISH.lower() + " ဖြစ်သည်", "untranslated"),
    (ENGLISH, " ".join(ENGLISH) + " ပါ", "untranslated"),
    (ENGLISH, ENGLISH[:64] + " ပြန်အပ်ရမည်။", "untranslated"),
    ("The " + MYANMAR, MYANMAR, "untranslated"),
    ("Le professeur a dit que les élèves doivent rendre leurs livres.", MYANMAR, "wrong_language"),
    ("Guru mengatakan bahwa para siswa harus mengembalikan buku.", MYANMAR, "wrong_language"),
    ("kyaung thar twe sar oak pyan at ya mal lo sayar ka pyaw tal", MYANMAR, "wrong_language"),
    (ENGLISH, "မႂ်ႇသုင်ၶႃႈ ယူႇလီယူႇႁႃႉ ၶွပ်ႈၸႂ်ယႂ်ႇၼမ်", "wrong_language"),
    (ENGLISH, "တၢ်ဘျုးဖးဒိၣ် နအိၣ်ဆူၣ်အိၣ်ချ့ဧါ", "wrong_language"),
    (ENGLISH, "ครูบอกว่านักเรียนต้องคืนหนังสือ ပါ", "wrong_language"),
    ("It isn’t here.".encode().decode("cp1252"), OTHER_MYANMAR, "garbled"),
    ("It is a café.".encode().decode("latin-1"), OTHER_MYANMAR, "garbled"),
    ("It isn?t here.", OTHER_MYANMAR, "garbled"),
    (ENGLISH, MYANMAR[:20] + MYANMAR[20:].encode().decode("mac-roman"), "garbled"),
    (ENGLISH, MYANMAR.replace("စ", "\ufffd"), "garbled"),
    (ENGLISH, MYANMAR.encode("ascii", "replace").decode(), "garbled"),
    (ENGLISH, convert_to_unicode(MYANMAR), "garbled"),
    (ENGLISH, shuffle_units(MYANMAR), "garbled"),
    (ENGLISH, shuffle_units(syllables(MYANMAR)), "garbled"),
    (shuffle_units(ENGLISH), MYANMAR, "garbled"),
]


@pytest.mark.parametrize("pair", CLEAN_PAIRS)
def test_clean_pair_is_accepted(pair):
    assert find_reasons([pair]) == [ACCEPTED]


def test_each_noisy_pair_has_its_reason_in_a_mixed_batch():
    pairs = [(OTHER_ENGLISH, OTHER_MYANMAR), *(pair[:2] for pair in NOISY_PAIRS)]
    assert find_reasons(pairs) == [ACCEPTED, *(reason for *_, reason in NOISY_PAIRS)]


@pytest.mark.parametrize(
    "pair",
    [
        ("12. " + ENGLISH, "၁၂။ " + MYANMAR),
        ("(b) " + ENGLISH, "(ခ) " + MYANMAR),
        ("12 " + ENGLISH, "၁၂ " + MYANMAR),
        (f"• “{ENGLISH[:-1]}!”", MYANMAR[:-1]),
        (ENGLISH.replace("teacher", "taecher"), MYANMAR.replace("ပြော", "ပြာ")),
        (ENGLISH.replace("that ", ""), MYANMAR),
        (ENGLISH, MYANMAR.replace("ခဲ့", "")),
    ],
)
def test_near_copy_is_dropped_in_either_order(pair):
    for pairs in ([(ENGLISH, MYANMAR), pair], [pair, (ENGLISH, MYANMAR)]):
        assert find_reasons(pairs, batch_size=1) == [ACCEPTED, "near_duplicate"]
    assert find_reasons([pair], held_out=[(ENGLISH, MYANMAR)]) == ["near_overlap"]


def test_templates_and_other_translations_are_not_near_duplicates():
    pairs = [
        (ENGLISH, MYANMAR),
        (ENGLISH, "မနက်ဖြန် စာအုပ်တွေ ပြန်အပ်ရမယ်လို့ ဆရာက ကျောင်းသားတွေကို ပြောတယ်။"),
        (ENGLISH.replace("books", "pens"), MYANMAR.replace("စာအုပ်", "ဘောပင်")),
        (ENGLISH.replace("must", "must not"), MYANMAR.replace("ပြန်", "ပြန်မ")),
        *((ENGLISH.replace("their", n), MYANMAR.replace("များကို", n)) for n in ("12", "13")),
        *((f"{n} {ENGLISH}", f"{n} {OTHER_MYANMAR}") for n in ("1.5", "2.5")),
        ("Turn on", "ဖွင့်ရန်"),
        ("Turn off", "ပိတ်ရန်"),
        ("$", "ငွေ"),
        ("£", "ငွေ"),
    ]
    assert find_reasons(pairs) == [ACCEPTED] * len(pairs)


def test_near_overlap_needs_one_side_and_whole_sentences():
    pairs = [
        (f"{OTHER_ENGLISH} {ENGLISH} We agreed.", OTHER_MYANMAR),
        (OTHER_ENGLISH, f"{MYANMAR} {OTHER_MYANMAR}"),
        (ENGLISH.replace("library", "libary"), OTHER_MYANMAR),
        ("Yes. I will come.", "ဟုတ်ကဲ့။ လာခဲ့မယ်။"),
        ("...", OTHER_MYANMAR),
    ]
    held_out = [(ENGLISH, MYANMAR), ("Yes.", "ဟုတ်ကဲ့။"), ("!", "")]
    assert find_reasons(pairs, held_out) == ["near_overlap"] * 3 + [ACCEPTED] * 2


def list_typos(word, alphabet):
    splits = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    return {
        typo
        for head, tail in splits
        for letter in alphabet
        for typo in (
            head + tail[1:],
            head + letter + tail,
            head + letter + tail[1:],
            head + tail[1:2] + tail[:1] + tail[2:],
        )
    }


def test_typo_detection_matches_brute_force():
    rng = random.Random(0)
    words = sorted({"".join(rng.choices("aqz", k=rng.randint(2, 5))) for _ in range(150)})
    measures = measure_heuristics(words, words)
    signatures = measures.signatures[0]
    for index, word in enumerate(words):
        typos, skeleton = list_typos(word, "aqz"), measures.skeletons.get_row(index)
        for other, stored in zip(words, signatures, strict=True):
            if other in typos and other != word:
                assert classify_edit(skeleton, signatures[index], stored) <= TOKEN_EDIT
            elif sorted(other) != sorted(word):
                assert classify_edit(skeleton, signatures[index], stored) > TYPO


def test_near_duplicates_are_found_after_the_index_grows():
    rng = np.random.default_rng(0)
    letters = rng.choice(list(string.ascii_lowercase), (10_000, 2, 40))
    pairs = letters.view("U40")[:, :, 0].tolist()
    positions = rng.integers(0, 40, (len(pairs), 2)).tolist()
    copies = [
        [side[:index] + "é" + side[index:] for side, index in zip(pair, indices, strict=True)]
        for pair, indices in zip(pairs[::20], positions, strict=False)
    ]
    near_duplicate = filters.NearDuplicateFilter()
    scores = [near_duplicate.score(measure_batch(batch)) for batch in batched(pairs, 3000)]
    assert not np.concatenate(scores).any()
    assert near_duplicate.score(measure_batch(copies)).mean() > 0.97
