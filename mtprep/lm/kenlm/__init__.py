"""KenLM's binary models, through the kenlm package."""
