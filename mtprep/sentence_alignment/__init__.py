"""Aligning the sentences of an English and a Myanmar document."""
