"""N-gram language models."""

DEFAULT_ORDER = 5
