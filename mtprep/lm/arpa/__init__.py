"""Reading and writing ARPA files."""
