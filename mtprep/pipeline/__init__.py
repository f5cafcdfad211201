"""End-to-end workflows built from the lower layers: preparation, scoring and recipe runs."""
