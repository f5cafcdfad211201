"""Preparation of monolingual text for language models."""
