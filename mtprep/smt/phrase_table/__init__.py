"""Extracting, scoring and storing phrase pairs."""
