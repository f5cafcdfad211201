"""The word order model."""
