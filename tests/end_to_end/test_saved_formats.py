"""Models that earlier versions saved must give the answers that they gave then."""

import pytest
from support.paths import SAVED

import mtprep


def test_version_1_tagger_loads():
    """Trained on three model-written, model-labelled sentences."""
    tagger = mtprep.load_tagger(SAVED / "version-1.tagger")
    assert str(tagger.tag("၂၀ယောက်ပြည်ထောင်စုလမ်းကိုသွားတယ်။SIMရှိသလား?")) == (
        "၂၀|num ယောက်|part ပြည်ထောင်စုလမ်း|n ကို|ppm သွား|v တယ်|ppm ။|punc SIM|fw ရှိ|v သလား|part ?|punc"
    )


def test_version_1_language_model_loads():
    """Trained on "a b c", "a b d" and "b c a". KenLM gave this score with its ARPA form."""
    assert mtprep.load_lm(SAVED / "version-1.lm").score("a b c x") == pytest.approx(-3.2985077)


def test_version_1_tagger_with_two_passes_and_a_dictionary_loads():
    """Trained on the same sentences, with template 4."""
    tagger = mtprep.load_tagger(SAVED / "version-1-layers.tagger")
    sentence = tagger.tag("မြသီဘူတာလမ်းကိုသွားတယ်", confidence=True)
    assert str(sentence.long()) == "မြသီဘူတာလမ်း|n ကို|ppm သွား|v တယ်|ppm"
    assert sentence.confidences == pytest.approx([1, 0.659, 0.700, 0.944, 0.782, 0.683], abs=1e-3)


def test_version_1_phrase_based_system_loads():
    """Trained on the first eight pairs of the travel example, with a word order model."""
    translator = mtprep.load_translator(SAVED / "version-1.system", transliterate=False)
    [[best, *others]] = translator.n_best(["Which name are you from, Bob?"], 100)
    assert best.text == "ဘယ်နာမည်ကတယ်လာတာမင်္ဂလာ Bob။"
    assert best.score == pytest.approx(-114.933, abs=1e-3)
    assert min(item.features["WordOrder0"][0] for item in others) == pytest.approx(-0.823, abs=1e-3)


def test_version_2_tagger_loads():
    """A tiny encoder and a BiLSTM, combined. Both learnt two model-written sentences."""
    sentence = mtprep.load_tagger(SAVED / "version-2.tagger").tag("ဆရာကျောင်းသွားမယ်", confidence=True)
    assert str(sentence) == "ဆရာ|n ကျောင်း|n သွား|v မယ်|ppm"
    assert sentence.confidences == pytest.approx([0.995, 0.947, 0.995, 0.998], abs=0.01)


@pytest.mark.parametrize("has_old_processor", [False, True])
def test_version_1_reranked_neural_system_loads(monkeypatch, has_old_processor):
    """Trained on the first eight pairs of the travel example, with POS."""
    if has_old_processor:
        monkeypatch.setattr("mtprep.nmt.inference.get_host_cpu_features", lambda: {"sse2": True})
    translator = mtprep.load_translator(SAVED / "version-1.reranked")
    [[best]] = translator.n_best(["I'm fine, thank you."], 1)
    assert best.text == "နေကောင်းပါတယ်၊ ကျေးဇူးတင်ပါတယ်။"
    assert best.features["Neural0"][0] == pytest.approx(-2.28, abs=0.2)
    assert best.features["LM0"][0] == pytest.approx(-7.991, abs=1e-3)
