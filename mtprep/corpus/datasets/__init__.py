"""The public corpora that can be downloaded."""
