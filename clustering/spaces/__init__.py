"""Rows as points: distances between them, and cluster centres."""
