"""Components of the neural taggers, compared with brute force and torch's built-in layers."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from mtprep.tagging.networks.loss import compute_crf_gradients
from mtprep.tagging.networks.modules import _BiLstm
from mtprep.tagging.networks.pieces import SubwordEncoder, build_subword_batch
from mtprep.tagging.pretraining.byte_bpe import MASK_ID, SPECIAL_TOKENS
from mtprep.tagging.pretraining.masked_lm import apply_dynamic_masking
from mtprep.tagging.sequence.labels import (
    BEGIN,
    END,
    INSIDE,
    SINGLE,
    Transitions,
    compute_padded_width,
)

WIDTH = compute_padded_width(2)
LABELS = [position * WIDTH + tag for position in range(4) for tag in range(2)]


def compute_path_score(path, log_probs, between, within):
    """Return the CRF score of the label sequence `path`, or None if it is illegal."""
    if path[0] // WIDTH > SINGLE or path[-1] // WIDTH not in (SINGLE, END):
        return None
    score = between[2 * WIDTH, path[0]] + sum(
        log_probs[position, label] for position, label in enumerate(path)
    )
    for left, right in pairwise(path):
        is_open, is_continuation = left // WIDTH in (BEGIN, INSIDE), right // WIDTH in (END, INSIDE)
        if is_open != is_continuation or (is_open and left % WIDTH != right % WIDTH):
            return None
        step = 2 * (left // WIDTH == INSIDE) + (right // WIDTH == INSIDE)
        score = score + (within[step, left % WIDTH] if is_open else between[left - WIDTH, right])
    return score


def test_crf_gradients_match_autograd_over_all_paths():
    torch.manual_seed(0)
    log_probs = torch.full((5, 4 * WIDTH), -100.0)
    log_probs[:, LABELS] = torch.randn(5, len(LABELS))
    tensors = [log_probs, torch.randn(2 * WIDTH + 1, 2 * WIDTH), torch.randn(4, WIDTH)]
    for tensor in tensors:
        tensor.requires_grad_()
    sentences = [[BEGIN * WIDTH + 1, END * WIDTH + 1, SINGLE * WIDTH], [SINGLE * WIDTH + 1] * 2]
    for gold, sentence_log_probs in zip(sentences, (log_probs[:3], log_probs[3:]), strict=True):
        scores = (
            compute_path_score(path, sentence_log_probs, *tensors[1:])
            for path in product(LABELS, repeat=len(gold))
        )
        log_partition = torch.stack([score for score in scores if score is not None]).logsumexp(0)
        (log_partition - compute_path_score(gold, sentence_log_probs, *tensors[1:])).backward()
    arrays = [tensor.detach().numpy() for tensor in tensors]
    labels = np.concatenate(sentences).astype(np.uint16)
    actual = compute_crf_gradients(
        arrays[0], labels, np.array([3, 2]), Transitions(*map(np.exp, arrays[1:]))
    )
    for gradient, tensor in zip(actual, tensors, strict=True):
        assert gradient == pytest.approx(tensor.grad.numpy(), abs=1e-4)


def test_padded_bilstm_matches_torch_bidirectional_lstm():
    torch.manual_seed(0)
    bilstm, reference = _BiLstm(5, 3, 2, 0.0), torch.nn.LSTM(5, 3, 2, bidirectional=True)
    for layer, (direction, suffix) in product(
        range(2), (("forwards", ""), ("backwards", "_reverse"))
    ):
        for name, parameter in getattr(bilstm, direction)[layer].named_parameters():
            getattr(reference, f"{name[:-1]}{layer}{suffix}").data.copy_(parameter)
    inputs, lengths = torch.randn(3, 6, 5), torch.tensor([6, 1, 4])
    for row, states, length in zip(inputs, bilstm(inputs, lengths), lengths, strict=True):
        assert torch.allclose(states[:length], reference(row[:length])[0], atol=1e-6)


def make_letter_tokenizer():
    pieces = ["<s>", "</s>", "a", "b", "c", "ab", "bc"]
    merges = [("a", "b"), ("b", "c")]
    tokenizer = Tokenizer(models.BPE({piece: index for index, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0), False)
    return tokenizer


UNITS = st.lists(st.tuples(st.text("abc", min_size=1, max_size=3), st.booleans()), min_size=1)


@given(st.lists(UNITS, min_size=1, max_size=3), st.integers(3, 12))
def test_units_align_with_subwords_for_any_window_size(sentences, window):
    tokenizer = make_letter_tokenizer()
    subword_encoder = SubwordEncoder(tokenizer.to_str(), window)
    batch = build_subword_batch(
        [subword_encoder.encode_units(*zip(*units, strict=True)) for units in sentences], 1
    )
    assert batch["input_ids"].shape[1] <= window
    for row, sentence in enumerate(sentences):
        text = "".join(f" {unit}" if has_space else unit for unit, has_space in sentence)
        encoding, end = tokenizer.encode(text, add_special_tokens=False), 0
        for position, (unit, has_space) in enumerate(sentence):
            end += has_space + len(unit)
            for name, character in (
                ("first_piece_indices", end - len(unit)),
                ("last_piece_indices", end - 1),
            ):
                actual = batch["input_ids"].ravel()[batch[name][row, position]]
                assert actual == encoding.ids[encoding.char_to_token(character)]


def test_masking_has_roberta_proportions_and_skips_special_tokens():
    rng = np.random.default_rng(0)
    pieces = rng.integers(0, 100, (400, 250))
    batch = apply_dynamic_masking(pieces, 100, rng)
    is_target, input_ids = batch["is_target"][:, 1:-1], batch["input_ids"][:, 1:-1]
    assert (input_ids[~is_target] == pieces[~is_target]).all()
    assert (batch["target_ids"] == pieces[is_target]).all() and batch["target_ids"].min() >= len(
        SPECIAL_TOKENS
    )
    assert is_target.sum() / (pieces >= len(SPECIAL_TOKENS)).sum() == pytest.approx(0.15, abs=0.005)
    assert (input_ids[is_target] == MASK_ID).mean() == pytest.approx(0.8, abs=0.01)
    assert (input_ids == pieces)[is_target].mean() == pytest.approx(0.1, abs=0.01)
