"""The schema of recipes, and loading them."""
