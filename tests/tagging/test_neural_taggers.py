"""Training, saving, loading and inference with a tiny model of each architecture."""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import transformers
from support.travel import (
    TRAVEL,
    read_travel_lines,
    save_tiny_bert,
    write_lines,
    write_tagged_travel_corpus,
)

import mtprep
from mtprep.files.bundle import load_bundle, save_bundle
from mtprep.tagging.tagger import Tagger

TINY_ENCODER_OPTIONS = {
    "layers": 1,
    "hidden": 32,
    "heads": 2,
    "pieces": 500,
    "length": 24,
    "batch_size": 16,
}
FAST_OPTIONS = {"learning_rate": 0.01, "jobs": 1}
TEXT = "".join(f"{line}\n" for line in read_travel_lines("test.my"))
MIN_LOSS_REDUCTION = 0.4  # Pre-training reduces the held-out loss by about 1.


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("neural")


@pytest.fixture(scope="module")
def corpus(directory):
    return write_tagged_travel_corpus(directory)


@pytest.fixture(scope="module")
def myanberta(directory):
    path = directory / "myanberta"
    return path, mtprep.pretrain(
        TRAVEL / "train.my", path, steps=100, **TINY_ENCODER_OPTIONS, **FAST_OPTIONS
    )


@pytest.fixture(scope="module")
def taggers(directory, corpus, myanberta):
    train, dev = corpus
    options_by_name = {
        "bilstm": {"method": "bilstm", "ensemble": 3, "epochs": 3},
        "myanberta": {"encoder": myanberta[0], "head": "linear", "reads": "words"},
        "bert": {
            "encoder": save_tiny_bert(directory / "bert"),
            "reads": "syllables",
            "depth": 1,
            "epochs": 8,
        },
    }
    trained_taggers = {
        name: mtprep.train_tagger(train, dev=dev, **options, **FAST_OPTIONS)
        for name, options in options_by_name.items()
    }
    crf = mtprep.train_tagger(train, exclude=dev)
    trained_taggers["combined"] = mtprep.combine_taggers(
        [crf, trained_taggers["bilstm"], trained_taggers["bert"]], dev
    )
    for name, tagger in trained_taggers.items():
        tagger.save(directory / f"{name}.tagger")
    return trained_taggers


@pytest.fixture(params=["bilstm", "myanberta", "bert", "combined"])
def name(request):
    return request.param


def test_trained_network_exceeds_f1_threshold(taggers, corpus, name):
    """An untrained network has a joint F1 below 0.2, and these have about 0.8."""
    assert mtprep.evaluate(corpus[1], taggers[name]).joint_f1 > 0.5


def test_save_and_load_preserve_output(taggers, directory, name):
    loaded = mtprep.load_tagger(directory / f"{name}.tagger")
    assert loaded.render(TEXT) == taggers[name].render(TEXT)
    assert loaded.model.card == json.loads(json.dumps(taggers[name].model.card))


def test_tags_do_not_depend_on_batching(taggers, name):
    """The batch shape changes float rounding, which can flip a near-tie but not a confidence."""
    tagger, lines = taggers[name], TEXT.splitlines(keepends=True)
    batched = tagger.tag(TEXT, confidence=True)
    batched_confidences = dict(zip(batched, batched.confidences, strict=True))
    offset, differing_lines = 0, set()
    for line in lines:
        sentence = tagger.tag(line, confidence=True)
        for token, confidence in zip(sentence, sentence.confidences, strict=True):
            shifted = token._replace(start=token.start + offset, end=token.end + offset)
            if shifted in batched_confidences:
                assert confidence == pytest.approx(batched_confidences[shifted], abs=0.05)
            else:
                differing_lines.add(line)
        offset += len(line)
    assert len(differing_lines) <= 1


def test_special_tokens_and_long_lines_lose_no_text(taggers, name):
    long_line = TEXT.replace("\n", "").replace("။", "")
    lines = ["", "<s> </s> [SEP] <mask>", "🙂\u0301", "x" * 3000, long_line]
    tagged = taggers[name].render("\n".join(lines) + "\n", "words").decode().split("\n")[:-1]
    assert [line.replace(" ", "") for line in tagged] == [
        mtprep.normalize(line).replace(" ", "") for line in lines
    ]
    assert taggers[name].tag("") == []


def test_end_of_line_longer_than_window_is_tagged_consistently(taggers):
    sentences = [line.rstrip("။") for line in read_travel_lines("train.my")[:80:2]]
    joined_tokens = taggers["myanberta"].tag(" ".join(sentences))
    separate_tokens = [
        token[:2] for sentence in sentences for token in taggers["myanberta"].tag(sentence)
    ]
    matches = Counter(token[:2] for token in joined_tokens[-50:]) & Counter(separate_tokens[-50:])
    assert matches.total() > 35


def test_networks_support_spacing_dictionaries_and_confidence(taggers, name):
    tagger = taggers[name]
    assert tagger.segment("ကျေး ဇူးတင်ပါတယ်", "segmented") == ["ကျေး", "ဇူးတင်ပါတယ်"]
    sentence = tagger.with_dictionary({"မြသီရိ": "adv"}).tag("မြသီရိကိုသွားမယ်", confidence=True)
    assert sentence[0][:2] == ("မြသီရိ", "adv")
    assert all(0 < confidence <= 1 for confidence in sentence.confidences)
    upos_tagger = tagger.with_dictionary({"မြသီရိ": "adv"}).with_tagset("upos")
    assert upos_tagger.tag("မြသီရိ").tags == ["ADV"]


def test_ensemble_preserves_unanimous_tokens(taggers):
    ensemble = taggers["bilstm"]
    members = [set(Tagger(member).tag(TEXT)) for member in ensemble.model.members]
    unanimous_tokens = set.intersection(*members)
    weights = [member.parameters["output.weight"] for member in ensemble.model.members]
    assert not np.array_equal(weights[0], weights[1])
    assert len(unanimous_tokens - set(ensemble.tag(TEXT))) <= len(unanimous_tokens) / 20


def test_voting_outputs_only_tag_bigrams_seen_in_training(tmp_path):
    corpus = write_lines(tmp_path / "train.txt", ["က|x ခ|y က|x ခ|y", "က|x ခ|y"] * 10)
    tagger = mtprep.train_tagger(corpus, method="bilstm", ensemble=3, **FAST_OPTIONS)
    assert tagger.tag("ခ ခ က က").tags == ["x", "y", "x", "y"]


def test_training_is_deterministic_and_larger_ensemble_reuses_members(
    corpus, taggers, tmp_path, caplog
):
    settings = {
        "method": "bilstm",
        "epochs": 3,
        "dev": corpus[1],
        "checkpoints": tmp_path,
        **FAST_OPTIONS,
    }
    mtprep.train_tagger(corpus[0], ensemble=2, **settings)
    with caplog.at_level("INFO", "mtprep"):
        larger = mtprep.train_tagger(corpus[0], ensemble=3, **settings)
    assert "BiLSTM 3, epoch" in caplog.text and "BiLSTM 2, epoch" not in caplog.text
    assert larger.render(TEXT) == taggers["bilstm"].render(TEXT)


@pytest.mark.parametrize("layers", ["short-long", "short-long-syllables"])
def test_bilstm_second_pass_learns_long_tokens(tmp_path, layers):
    lines = ["ကျောင်း/n|သား/n သွား/v တယ်/ppm", "သူ/pron စာ/n|အုပ်/n ဖတ်/v တယ်/ppm"] * 20
    corpus = write_lines(tmp_path / "train.txt", lines)
    # 20 epochs fit both sentences closely, so the expected words are far from a tie.
    tagger = mtprep.train_tagger(
        corpus, method="bilstm", ensemble=1, layers=layers, epochs=20, **FAST_OPTIONS
    )
    tagger.save(tmp_path / "model")
    sentence = mtprep.load_tagger(tmp_path / "model").tag("သူစာအုပ်ဖတ်တယ်")
    assert sentence.long().words == ["သူ", "စာအုပ်", "ဖတ်", "တယ်"]


def test_bilstm_trains_without_tags(corpus):
    tagger = mtprep.train_tagger(corpus[0], method="bilstm", ensemble=1, tags=False, **FAST_OPTIONS)
    scores = mtprep.evaluate(corpus[1], tagger)
    # One word per syllable has a token F1 of 0.64, and this network has about 0.9.
    assert scores.token_f1 > 0.75 and scores.joint_f1 is None


def test_automatic_dev_split_preserves_tag_set(myanberta, tmp_path):
    corpus = write_lines(tmp_path / "train.txt", ["ဟယ်|int", *["သူ|pron လာ|v"] * 40])
    tagger = mtprep.train_tagger(corpus, encoder=myanberta[0], epochs=2)
    assert tagger.model.tags == ("int", "pron", "v") and len(tagger.model.card["dev_curve"]) == 2


def test_entities_are_written_as_factor_and_as_spans(cli, myanberta, tmp_path):
    lines = ["ရန်ကုန်|B-LOC မြို့|E-LOC ကို|O သွား|O မယ်|O", "သူ|O ပုဂံ|S-LOC ကို|O သွား|O မယ်|O"] * 30
    corpus, model = write_lines(tmp_path / "names.txt", lines), tmp_path / "names.tagger"
    cli("train", corpus, "--encoder", myanberta[0], "--learning-rate", 0.01, "-o", model, "-j", 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["names.tagger", "names.txt"]
    source, output = write_lines(tmp_path / "raw", ["", "သူ ပုဂံကိုသွားမယ်"]), tmp_path / "out"
    assert cli("tag", source, "--entities", model) == (
        "\nသူ|pron|O ပုဂံ|n|S-LOC ကို|ppm|O သွား|v|O မယ်|ppm|O\n"
    )
    mtprep.tag_file(source, output, entities=mtprep.load_tagger(model), format="jsonl")
    record = json.loads(output.read_text("utf-8").splitlines()[1])
    assert record["entities"] == [{"text": "ပုဂံ", "type": "LOC", "start": 3, "end": 7}]


def test_pretraining_reduces_loss_and_model_loads_in_transformers(myanberta):
    path, losses = myanberta
    assert losses[-1] < losses[0] - MIN_LOSS_REDUCTION
    tokenizer = transformers.AutoTokenizer.from_pretrained(path)
    text = "ကျေးဇူးတင် ပါ တယ် ☃"
    assert tokenizer.decode(tokenizer(text).input_ids, skip_special_tokens=True).strip() == text
    assert len(tokenizer.tokenize("တယ်")) == 1
    # The order of the most frequent pieces varies, so top_k is a tenth of the vocabulary.
    predictions = transformers.pipeline("fill-mask", str(path), top_k=50)("ကျေးဇူးတင် ပါ <mask> ။")
    assert "တယ်" in [prediction["token_str"].strip() for prediction in predictions]


def test_pretraining_runs_in_several_processes(cli, tmp_path):
    sizes = [f"--{key.replace('_', '-')}={value}" for key, value in TINY_ENCODER_OPTIONS.items()]
    output = tmp_path / "encoder"
    options = ["--steps=40", "--learning-rate=0.01", "--processes=2", "-o", output]
    cli("pretrain", TRAVEL / "train.my", *sizes, *options)
    losses = json.loads((output / "pretraining.json").read_text())["held_out_loss"]
    assert losses[-1] < losses[0] - MIN_LOSS_REDUCTION
    assert list(tmp_path.iterdir()) == [output]


def test_recipe_pretrains_fine_tunes_and_combines(corpus, tmp_path):
    sizes = "\n".join(f"{key} = {value}" for key, value in TINY_ENCODER_OPTIONS.items())
    files = f'train = "{corpus[0]}"\ndev = "{corpus[1]}"\ntest = "{corpus[1]}"'
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(f"""
        [pretrain.tiny]\ntext = ["{TRAVEL}/dev.my"]\nsteps = 2\n{sizes}
        [tagger.tuned]\n{files}\nencoder = "tiny"\npretrained = [true, false]\nepochs = 1
        [tagger.bilstm]\n{files}\nmethod = "bilstm"\nensemble = 2\nepochs = 1
        [tagger.crf]\n{files}
        [tagger.all]\n{files}\nmembers = ["crf", "tuned.pretrained"]
    """)
    systems = {
        system["name"]: system for system in mtprep.run(recipe, tmp_path / "run").scores["systems"]
    }
    assert list(systems) == ["tuned.pretrained", "tuned.no-pretrained", "bilstm", "crf", "all"]
    combined, bilstm = (
        mtprep.load_tagger(tmp_path / f"run/tagger-{name}/model.tagger")
        for name in ("all", "bilstm")
    )
    assert [member.architecture for member in combined.model.members] == ["crf", "network"]
    assert systems["all"]["joint_f1"] == mtprep.evaluate(corpus[1], combined).joint_f1
    member_scores = [mtprep.evaluate(corpus[1], Tagger(member)) for member in bilstm.model.members]
    worst, best = sorted(scores.joint_f1 or scores.token_f1 for scores in member_scores)
    assert systems["bilstm"]["single_models"] == {"worst": worst, "best": best}
    assert not (tmp_path / "run/.checkpoints").exists()
    assert mtprep.run(recipe, tmp_path / "run").steps_done == []


def test_prepare_accepts_neural_tagger(taggers, directory, tmp_path):
    settings = mtprep.PrepareSettings(model=str(directory / "bilstm.tagger"), drop_duplicates=False)
    mtprep.prepare((TRAVEL / "test.en", TRAVEL / "test.my"), tmp_path, settings=settings)
    assert (tmp_path / "train.my").read_bytes() == taggers["bilstm"].render(TEXT)


def test_missing_torch_error_names_neural_extra(taggers, directory, corpus):
    code = "import sys; sys.modules['torch'] = None; from mtprep.cli import main; main()"
    for arguments in (
        ["tag", "-m", directory / "bilstm.tagger", corpus[0]],
        ["train", corpus[0], "--method", "bilstm", "-o", directory / "unused"],
        ["pretrain", corpus[0], "-o", directory / "unused"],
    ):
        result = subprocess.run(
            [sys.executable, "-c", code, *arguments], capture_output=True, text=True
        )
        [line] = result.stderr.splitlines()
        assert result.returncode == 1 and "needs torch" in line and '".[neural]"' in line


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ensemble": 3}, "ensemble is not a setting of the method crf"),
        ({"method": "bilstm", "template": 2}, "template is not a setting"),
        ({"method": "bilstm", "ensemble": 0}, "ensemble must be"),
        ({"method": "encoder"}, "name the encoder"),
        ({"encoder": "/no/such/directory"}, "cannot be opened as a Hugging Face model"),
        ({"encoder": __file__}, "is a file"),
        ({"dev": __file__}, "no use for a dev set"),
    ],
)
def test_invalid_settings_raise_error(corpus, settings, message):
    with pytest.raises(mtprep.MtprepError, match=message):
        mtprep.train_tagger(corpus[0], **settings)


def test_combining_different_tag_sets_raises_error(taggers):
    with pytest.raises(mtprep.MtprepError, match="different tags"):
        mtprep.combine_taggers([mtprep.load_tagger().with_tagset("upos"), taggers["bilstm"]])


@pytest.mark.parametrize("key", ["model_type", "num_hidden_layers"])
def test_config_inconsistent_with_weights_raises_error(taggers, directory, tmp_path, key):
    bundle = load_bundle(directory / "bert.tagger", "tagger", 2)
    bundle.info["design"]["encoder"][key] = 3
    save_bundle(tmp_path / "edited", "tagger", 2, bundle)
    with pytest.raises(mtprep.MtprepError, match="edited: this tagger's network cannot be built"):
        mtprep.load_tagger(tmp_path / "edited")
