"""Stack decoding with cube pruning."""
