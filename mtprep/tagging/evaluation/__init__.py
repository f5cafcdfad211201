"""Scoring taggers, and auditing corpora."""
