"""Translating text with a trained system of any type."""
