"""Recognising processed and structured text, and restoring raw text from it."""
