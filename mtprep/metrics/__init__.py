"""Scores for translations and for segmentation."""
