"""Tuning feature weights on a dev set."""
