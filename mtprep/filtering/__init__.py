"""Filters that select the sentence pairs to train on."""
