"""Pre-training a MyanBERTa encoder."""
