"""The corpus report of `mtprep check`."""
