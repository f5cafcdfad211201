"""Phrase-based translation: alignment, phrase tables, decoding, tuning and Moses file formats."""
