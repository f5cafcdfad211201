"""Reading and writing Moses's model files."""
