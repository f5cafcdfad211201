"""Training and batching code shared by the neural taggers and translators."""
