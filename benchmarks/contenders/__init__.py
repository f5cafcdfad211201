"""The programs that `speed.py` compares: mtprep and its peers."""
