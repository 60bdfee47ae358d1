"""Reshaping, role inference, and the fitted transformers from a Dataset to points."""
