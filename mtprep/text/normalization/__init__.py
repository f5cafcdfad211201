"""Canonical Unicode spelling."""
