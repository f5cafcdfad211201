"""Streaming files through a function, with outputs that never overwrite unrelated files."""
