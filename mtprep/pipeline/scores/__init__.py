"""Computing the scores of translations, and the types that hold the scores of a run."""
