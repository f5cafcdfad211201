"""Scoring whether the two sides of a sentence pair are translations of each other."""
