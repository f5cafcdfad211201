"""Corpora of words annotated with tags."""
