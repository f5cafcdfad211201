"""Transliteration of names between English and Myanmar, and finding them in a sentence."""
