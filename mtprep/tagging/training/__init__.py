"""Training and combining taggers, for all methods."""
