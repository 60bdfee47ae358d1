"""Readers that convert bytes or URLs to a Dataset."""
