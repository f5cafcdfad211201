import random
from itertools import accumulate, batched

import pytest

from mtprep import normalize, sentences

BOUNDARY = " // "


@pytest.mark.parametrize(
    "annotated",
    [
        "ပုဒ်မ ၁၂။ မည်သူမျှ ငါးမဖမ်းရ။",
        "ပုဒ်မ ၅(က)။ ငါးမဖမ်းရ။ // ပုဒ်မခွဲ (၂)။ မီးမရှို့ရ။",
        "အခန်း (၃)။ နိဒါန်း",
        "အ ပိုဒ် ၁၂ ။ ငါး မ ဖမ်း ရ ။",
        "ပုဒ်မ ၁၂၄-က။ (ခ)။ ငါးမဖမ်းရ။",
        "<b>ဇယား ၂.၁။</b> မိုးရေချိန်",
        "မှတ်ချက်။ ။ ငါးမဖမ်းရ။",
        "အသက် ၂၀။ // ကျောင်းသားပါ။",
        "ပုဒ်မ ၁၂ ကို ဖတ်ပါ။ // ငါးမဖမ်းရ။",
        "မြစ်သည် ရှည်သည်။[၃][၄] // မိုးရာသီတွင် ရေကြီးသည်။",
        "မြစ်သည် ရှည်သည်။ [3, 4] // ရေကြီးသည်။[မှတ်စု ၁] // ငါးပေါသည်။[၅]:၁၂ // လှသည်။[၆",
        "မြစ်သည် ရှည်သည်။[ကိုးကားချက်လိုသည်] // ရေကြီးသည်။² // ငါးပေါသည်။",
        "မြစ်သည် ရှည်သည်။<ref>စာအုပ်။ စာ ၃။</ref> // ရေကြီးသည်။",
        "<p><b>မြစ်သည် ရှည်သည်။</b></p> // <p>ရေကြီးသည်။</p>",
        "**သတိထားပါ။** // **ရေကြီးသည်။**",
        "သူလာသည်။ // [ရယ်သံ] ငါသွားမည်။",
        '<img alt="ဘာလဲ? ပုံ"> ကိုကြည့်ပါ။',
        "သူက မေးတယ် “ဘယ်သွားမလဲ?”။ // ကျွန်တော် မဖြေဘူး။",
        'သူက မေးတယ် "ဘယ်သွားမလဲ?"။ // ကျွန်တော် မဖြေဘူး။',
        "သူက အော်တယ် (“ပြေး!”) ။ // ကျွန်တော် မပြေးဘူး။",
        '" မ လာ ဘူး ။ " // သူ ပြန် သွား သည် ။',
        "“လာပါ။”[၂] ဟု ပြောသည်။",
        "၁၉၀၀ (?) တွင် မွေးသည်။",
        "ကောင်းတယ်။👍🏽 // သွားမယ်။ 😊",
        "Dr. Mya opens at 9 a.m. on Monday. // The fee is 3.50 dollars.",
        "He is in the U.S. Army. // J. K. Rowling is not. // Why? // Ask her!",
        '"Why?" she asked. // "Go home. // Now." // Then he left.',
        "“Who is it?” Daw Mya asked. // Nobody answered.",
        'It has a 14" screen. // Mine has a 15" screen. // Both work.',
        "It's the boys' ball. // 'Tis new. // (They left. // She did too.) // Fine.",
        "It is long.[3][4] // It floods.[citation needed] // Fish live in it.",
        "<p>It is <b>long.</b></p> // <p>It floods.</p>",
        "1. Boil the water. // 2. Let it cool.",
        "Section 12. No person shall fish. // Art. 3. Fires are banned.",
        "See https://example.org/a?b=1. // Open Report.PDF in ASP.NET now.",
        "The café is open 😊. // Zoë is there.",
        "Give 10 mg. per day. // iPhones are banned.",
        "Here a<b is true. // So c>d holds.",
        "he came . // she left .",
        "I waited... // Then he came… // Nobody spoke… or moved.",
        "Let me think… // That is fine",
        "See vol. II and Vols. 3-4. // Read ch. IV, pt. 2. // Turn up the vol. // It is quiet.",
        "Open example.org/find?Query or Sheet1!Total in Yahoo!Mail now.",
        "The word ရေ means water. // It is common.",
        "Good morning. // Where is Dr. Mya going today? // မင်္ဂလာပါ။ // I am here. // So is he.",
        "Dr. Mya က Apple Inc. တွင် လုပ်သည်။",
        "“I love you.” သီချင်းကို ဆိုသည်။",
    ],
)
def test_text_is_split_at_annotated_boundaries(annotated):
    assert sentences(annotated.replace(BOUNDARY, " ")) == annotated.split(BOUNDARY)


def test_english_is_split_at_a_terminator_with_no_space():
    assert sentences("Hello!How are you?I'm fine.") == ["Hello!", "How are you?", "I'm fine."]


def test_random_punctuation_is_preserved():
    fragments = [
        *"။။..…?!\"'“”()[]<>*   ၊1၂aé😊\t\u00a0",
        "Dr",
        "He ran",
        "သူ",
        "</b>",
        "[3]",
        "<ref>",
    ]
    generator = random.Random(0)
    for _ in range(2000):
        text = "".join(generator.choices(fragments, k=generator.randrange(30)))
        remainder = normalize(text)
        for sentence in sentences(text):
            assert sentence
            assert remainder.lstrip().startswith(sentence)
            remainder = remainder.lstrip().removeprefix(sentence)
        assert not remainder.strip()


def compute_boundaries(segments):
    return set(list(accumulate(len("".join(segment.split())) for segment in segments))[:-1])


def test_joined_flores_lines_are_separated(data):
    lines = normalize((data / "flores/dev.en").read_text(encoding="utf-8")).splitlines()
    expected_count = match_count = 0
    for paragraph in batched(lines, 5):
        expected = compute_boundaries(paragraph)
        expected_count += len(expected)
        match_count += len(expected & compute_boundaries(sentences(" ".join(paragraph))))
    assert match_count > 0.98 * expected_count


def test_command_splits_english_and_replaces_its_own_output(cli, tmp_path):
    source, output = tmp_path / "paragraphs.en", tmp_path / "sentences.en"
    source.write_text("Dr. Mya is here. The fee is low.\n\nသူလာတယ်။ OK\n", encoding="utf-8")
    for _ in range(2):
        cli("sentences", source, "-o", output)
        expected = "Dr. Mya is here.\nThe fee is low.\n\nသူလာတယ်။\nOK\n"
        assert output.read_text(encoding="utf-8") == expected


def test_english_output_does_not_replace_myanmar_file(cli, tmp_path):
    source, output = tmp_path / "corpus.en", tmp_path / "corpus.my"
    source.write_text("The fee is low.\n", encoding="utf-8")
    output.write_text("အခကြေးငွေ နည်းတယ်။\n", encoding="utf-8")
    assert "--force" in cli.error("sentences", source, "-o", output)
    assert output.read_text(encoding="utf-8") == "အခကြေးငွေ နည်းတယ်။\n"
