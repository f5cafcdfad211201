"""The BiLSTM and Transformer encoder taggers. These modules require the `neural` extra."""
