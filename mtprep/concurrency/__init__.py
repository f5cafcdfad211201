"""Ordered maps over threads, processes and Dask clusters."""

# Each process holds its own tagger and caches.
MAX_DEFAULT_PROCESSES = 3
