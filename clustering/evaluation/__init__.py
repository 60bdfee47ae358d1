"""Scores for a labelling of a space, independent of the algorithm that produced it."""
