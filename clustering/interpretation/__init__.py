"""Profiles, keywords, descriptions, names and colours of clusters."""
